// The run files that this process's engines have open.
//
// A second engine must be turned away before it touches one: closing any descriptor of a file drops all the locks that
// SQLite holds on it in this process.
#pragma once

#include <filesystem>

namespace tropism {

class OpenFile {
 public:
  /// Throws Error if another has it. The file need not exist yet.
  explicit OpenFile(const std::filesystem::path& path);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

 private:
  std::filesystem::path path_;
};

}  // namespace tropism
