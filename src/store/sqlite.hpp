// SQLite behind exceptions and destructors.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/hash.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace tropism {

struct Blob {
  std::string_view bytes;
};

/// Of a row's integers, and the hashes of its texts and blobs.
constexpr std::uint64_t row_hash(std::initializer_list<std::uint64_t> columns) {
  std::uint64_t hash = 1;
  for (const std::uint64_t column : columns) hash = mix(hash, column);
  return hash;
}

class RowWatcher {
 public:
  /// Where the hashes of this table's rows are added up. Null if they are not.
  virtual std::uint64_t* sum_of(std::string_view table) noexcept = 0;

 protected:
  ~RowWatcher() = default;
};

class Statement;

class Database {
 public:
  /// A `frozen` file is read with no locks and no log, and one that is read `alone` with no locks and its log
  /// indexed in memory. So nothing is made beside either.
  enum class Access : std::uint8_t { read, alone, frozen, write, memory };

  /// `shown` is the name that errors give it.
  Database(const std::filesystem::path& path, Access access, std::string shown);

  void execute(const char* sql);
  /// For what is only worth trying: a failure is not an error, and does not wait for other connections.
  bool attempt(const char* sql) noexcept;
  /// A crash while the journal mode changes leaves a rollback journal, which a reading connection cannot play back.
  void undo_interrupted_write();
  void use_write_ahead_log();
  /// These two go to the file itself, past its log. Closing a descriptor of our own would drop every lock that this
  /// process has on it.
  std::string read_bytes(std::uint64_t offset, std::size_t most);
  void write_bytes(std::uint64_t offset, std::string_view bytes);
  /// From now on, tells of each row that this connection adds or removes. A change is one of each. Null ends that.
  void watch(RowWatcher* watcher);
  /// Runs an insertion, and spares the watcher its rows, whose hashes have this sum.
  void add_unwatched(std::string_view table, std::uint64_t sum, Statement& insertion);
  /// How many rows the last statement changed.
  [[nodiscard]] int changes() const;
  /// The first column of the first row, or 0.
  std::int64_t integer(const char* sql);
  bool has_table(std::string_view name);
  [[noreturn]] void fail() const;
  [[noreturn]] void damaged(std::string_view what) const;
  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::string shown_;
  Access access_;
  RowWatcher* watcher_ = nullptr;
};

class Statement {
 public:
  Statement(Database& database, const char* sql);

  /// Starts again with these values, which must outlive the last step.
  template <class... Values>
  Statement& with(const Values&... values) {
    reset();
    [[maybe_unused]] int index = 0;
    (bind(++index, values), ...);
    return *this;
  }
  /// Gives values to the parameters that follow the first so many.
  template <class... Values>
  void bind_after(int index, const Values&... values) {
    (bind(++index, values), ...);
  }
  /// Whether there is another row.
  bool step();
  void run() { step(); }
  /// Lets go of the rows that are left.
  void reset();

  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::uint64_t count(int column) const { return static_cast<std::uint64_t>(integer(column)); }
  /// Of a text or a blob, until the next step.
  [[nodiscard]] std::string_view bytes(int column) const;
  /// Of all its columns, as a RowWatcher is given it.
  [[nodiscard]] std::uint64_t row_hash() const;

 private:
  void bind_integer(int index, std::int64_t value);
  void bind(int index, std::integral auto value) { bind_integer(index, static_cast<std::int64_t>(value)); }
  void bind(int index, std::string_view text);
  void bind(int index, Blob blob);

  Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

/// A write transaction. Unless it is committed, it is rolled back.
class Transaction {
 public:
  explicit Transaction(Database& database) : database_(database) { database.execute("BEGIN IMMEDIATE"); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() {
    if (!committed_) database_.attempt("ROLLBACK");
  }
  void commit() {
    database_.execute("COMMIT");
    committed_ = true;
  }

 private:
  Database& database_;
  bool committed_ = false;
};

}  // namespace tropism
