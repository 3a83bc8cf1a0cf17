// Files that a command writes whole.
#pragma once

#include <filesystem>
#include <string_view>

namespace tropism::cli {

/// Throws InputError. It changes nothing.
void require_writable(const std::filesystem::path& file);
/// Throws InputError if it cannot be opened, and StoreError if it cannot be written.
void save_file(const std::filesystem::path& file, std::string_view text);

}  // namespace tropism::cli
