#include "cli/saving.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/errors.hpp"

namespace tropism::cli {
namespace {

std::string cannot_write(const std::filesystem::path& file, int error) {
  return fmt::format("cannot write {}: {}", file.string(), std::generic_category().message(error));
}

}  // namespace

void require_writable(const std::filesystem::path& file) {
  std::error_code unknown;
  if (std::filesystem::is_directory(file, unknown)) throw InputError(cannot_write(file, EISDIR));
  const std::filesystem::path existing = std::filesystem::exists(file, unknown) ? file : file.parent_path() / ".";
  if (access(existing.c_str(), W_OK) != 0) throw InputError(cannot_write(file, errno));
}

void save_file(const std::filesystem::path& file, std::string_view text) {
  std::ofstream out(file, std::ios::binary);
  if (!out) throw InputError(cannot_write(file, errno));
  out << text;
  out.close();
  if (!out) throw StoreError(cannot_write(file, errno));
}

}  // namespace tropism::cli
