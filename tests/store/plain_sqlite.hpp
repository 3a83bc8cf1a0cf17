// A run as any other program sees it: through SQLite, with none of Tropism's code.
#pragma once

#include <sqlite3.h>

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>

namespace tropism::test {

class PlainSqlite {
 public:
  explicit PlainSqlite(const std::filesystem::path& file) : handle_(nullptr, sqlite3_close) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open(file.c_str(), &opened);
    handle_.reset(opened);
    if (status != SQLITE_OK) throw std::runtime_error("cannot open " + file.string());
    sqlite3_busy_timeout(opened, 600'000);
  }

  /// A line for each row, with `|` between the columns, as the sqlite3 shell prints them.
  std::string rows(const std::string& sql) {
    const auto add = [](void* into, int count, char** values, char** /*names*/) {
      std::string& text = *static_cast<std::string*>(into);
      for (int column = 0; column < count; ++column)
        (text += values[column] == nullptr ? "NULL" : values[column]) += column + 1 < count ? '|' : '\n';
      return 0;
    };
    std::string out;
    if (sqlite3_exec(handle_.get(), sql.c_str(), add, &out, nullptr) != SQLITE_OK)
      throw std::runtime_error(sql + ": " + sqlite3_errmsg(handle()));
    return out;
  }

  std::uint64_t number(const std::string& sql) { return std::stoull(rows(sql)); }
  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace tropism::test
