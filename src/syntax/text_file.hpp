// Files as people save them.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace tropism {

constexpr std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  while (text.starts_with(mark)) text.remove_prefix(mark.size());
  return text;
}

/// Of a file or a pipe. Nothing if it cannot be read, and `errno` then says why.
std::optional<std::string> read_first_bytes(const std::filesystem::path& path, std::size_t most);

}  // namespace tropism
