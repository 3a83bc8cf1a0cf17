// A SQLite VFS over the real one, which shows a test each change to a file before it is made.
#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <functional>
#include <string>

namespace tropism::test {

struct Change {
  enum class Kind : std::uint8_t { write, truncate, sync, remove, sync_folder };

  Kind kind;
  std::string path;
  /// Where a write begins, or the size to truncate to.
  std::size_t offset = 0;
  std::string bytes = {};
};

/// SQLite's default VFS for as long as it exists. Only one can. It passes no sync on, as the real disk does not fail.
class TestDisk {
 public:
  TestDisk();
  TestDisk(const TestDisk&) = delete;
  TestDisk& operator=(const TestDisk&) = delete;
  ~TestDisk();

  /// Returns SQLITE_OK, or the error with which the change is to fail. Half of a failing write is still made.
  std::function<int(const Change&)> before;

 private:
  sqlite3_vfs vfs_;
};

}  // namespace tropism::test
