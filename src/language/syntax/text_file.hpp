// Files as people save them.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace tropism {

/// How a file of SQLite's begins.
constexpr std::string_view database_heading = "SQLite format 3";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

constexpr std::string_view without_byte_order_mark(std::string_view text) {
  while (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return text;
}

/// Of a file or a pipe. Nothing if it cannot be read, and `errno` then says why.
std::optional<std::string> read_first_bytes(const std::filesystem::path& path, std::size_t most);

}  // namespace tropism
