#include "store/sqlite.hpp"

// The library has the hook, but its header declares it only on request.
#define SQLITE_ENABLE_PREUPDATE_HOOK  // NOLINT(*-macro-usage)
#include <fmt/core.h>
#include <sqlite3.h>

#include <chrono>
#include <system_error>
#include <thread>

namespace tropism {
namespace {

/// Long enough for a backup, or for someone's forgotten transaction to be noticed.
constexpr int patience_ms = 120'000;

/// SQLite 3.40 does not note the system's error when a COMMIT fails, but the file that failed does.
int system_error_of(sqlite3* database) {
  int error = sqlite3_system_errno(database);
  for (const int which : {SQLITE_FCNTL_JOURNAL_POINTER, SQLITE_FCNTL_FILE_POINTER}) {
    sqlite3_file* file = nullptr;
    if (error == 0 && sqlite3_errcode(database) == SQLITE_IOERR)
      sqlite3_file_control(database, "main", which, static_cast<void*>(&file));
    if (file != nullptr && file->pMethods != nullptr)
      file->pMethods->xFileControl(file, SQLITE_FCNTL_LAST_ERRNO, &error);
  }
  return error;
}

sqlite3_file* file_of(sqlite3* database) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  return file;
}

/// Only a URI can say that a file is frozen. An absolute path is never taken for one, or for ":memory:".
std::string address_of(const std::filesystem::path& path, Database::Access access) {
  if (access == Database::Access::memory) return ":memory:";
  if (access != Database::Access::frozen) return std::filesystem::absolute(path);
  std::string uri = "file:";
  for (const char byte : std::filesystem::absolute(path).string())
    uri += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  return uri + "?immutable=1";
}

template <class Column>
std::uint64_t hash_of_row(int columns, Column column) {
  std::uint64_t hash = row_hash({});
  for (int index = 0; index < columns; ++index) {
    sqlite3_value* value = column(index);
    // A row that cannot be read fails its statement as well.
    if (value == nullptr) continue;
    if (sqlite3_value_type(value) == SQLITE_INTEGER) {
      hash = mix(hash, static_cast<std::uint64_t>(sqlite3_value_int64(value)));
    } else {
      const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
      hash = mix(hash, hash_text({bytes, static_cast<std::size_t>(sqlite3_value_bytes(value))}));
    }
  }
  return hash;
}

void note_change(void* watcher, sqlite3* database, int change, const char* /*schema*/, const char* table,
                 sqlite3_int64 /*old_key*/, sqlite3_int64 /*new_key*/) {
  std::uint64_t* sum = static_cast<RowWatcher*>(watcher)->sum_of(table);
  if (sum == nullptr) return;
  const auto hash = [&](auto get) {
    return hash_of_row(sqlite3_preupdate_count(database), [&](int index) {
      sqlite3_value* value = nullptr;
      get(database, index, &value);
      return value;
    });
  };
  if (change != SQLITE_INSERT) *sum -= hash(sqlite3_preupdate_old);
  if (change != SQLITE_DELETE) *sum += hash(sqlite3_preupdate_new);
}

}  // namespace

Database::Database(const std::filesystem::path& path, Access access, std::string shown)
    : handle_(nullptr, sqlite3_close), shown_(std::move(shown)), access_(access) {
  sqlite3* opened = nullptr;
  const int flags =
      SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI | (access <= Access::frozen ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE);
  const int status = sqlite3_open_v2(address_of(path, access).c_str(), &opened, flags,
                                     access == Access::alone ? "unix-none" : nullptr);
  handle_.reset(opened);
  if (status != SQLITE_OK) fail();
  sqlite3_busy_timeout(opened, patience_ms);
  if (access != Access::alone) return;
  sqlite3_db_config(opened, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);  // NOLINT(*-vararg)
  execute("PRAGMA locking_mode = EXCLUSIVE");
}

void Database::execute(const char* sql) {
  if (sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

bool Database::attempt(const char* sql) noexcept {
  sqlite3_busy_timeout(handle(), 0);
  const int status = sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr);
  sqlite3_busy_timeout(handle(), patience_ms);
  return status == SQLITE_OK;
}

std::int64_t Database::integer(const char* sql) {
  Statement row(*this, sql);
  return row.step() ? row.integer(0) : 0;
}

bool Database::has_table(std::string_view name) {
  return Statement(*this, "SELECT 1 FROM sqlite_master WHERE name = ?").with(name).step();
}

void Database::watch(RowWatcher* watcher) {
  sqlite3_preupdate_hook(handle(), watcher == nullptr ? nullptr : note_change, watcher);
  watcher_ = watcher;
}

void Database::add_unwatched(std::string_view table, std::uint64_t sum, Statement& insertion) {
  RowWatcher* const watcher = watcher_;
  if (std::uint64_t* total = watcher == nullptr ? nullptr : watcher->sum_of(table)) *total += sum;
  watch(nullptr);
  try {
    insertion.run();
  } catch (...) {
    watch(watcher);
    throw;
  }
  watch(watcher);
}

int Database::changes() const { return sqlite3_changes(handle()); }

void Database::undo_interrupted_write() {
  constexpr const char* any_read = "PRAGMA user_version";
  if (sqlite3_exec(handle(), any_read, nullptr, nullptr, nullptr) == SQLITE_OK) return;
  if (sqlite3_extended_errcode(handle()) != SQLITE_READONLY_ROLLBACK) fail();
  Database(sqlite3_db_filename(handle(), "main"), Access::write, shown_).execute(any_read);
}

void Database::use_write_ahead_log() {
  // SQLite turns a read lock into a write lock for this, and in that case does not wait for another writer.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(patience_ms);
  while (sqlite3_exec(handle(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr) != SQLITE_OK) {
    if (sqlite3_errcode(handle()) != SQLITE_BUSY || std::chrono::steady_clock::now() > deadline) fail();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  if (Statement mode(*this, "PRAGMA journal_mode"); !mode.step() || mode.bytes(0) != "wal")
    throw StoreError(fmt::format("cannot write {}: its file system does not support SQLite's write-ahead log", shown_));
}

std::string Database::read_bytes(std::uint64_t offset, std::size_t most) {
  sqlite3_file* file = file_of(handle());
  const auto start = static_cast<sqlite3_int64>(offset);
  if (sqlite3_int64 size = 0; file->pMethods->xFileSize(file, &size) == SQLITE_OK) {
    std::string bytes(std::min(most, static_cast<std::size_t>(size - std::min(size, start))), '\0');
    if (file->pMethods->xRead(file, bytes.data(), static_cast<int>(bytes.size()), start) == SQLITE_OK) return bytes;
  }
  throw StoreError(fmt::format("cannot read {}: disk I/O error", shown_));
}

void Database::write_bytes(std::uint64_t offset, std::string_view bytes) {
  sqlite3_file* file = file_of(handle());
  const int status =
      file->pMethods->xWrite(file, bytes.data(), static_cast<int>(bytes.size()), static_cast<sqlite3_int64>(offset));
  if (status == SQLITE_OK) return;
  throw StoreError(
      fmt::format("cannot write {}: {}", shown_, status == SQLITE_FULL ? "the disk is full" : "disk I/O error"));
}

void Database::fail() const {
  const int code = sqlite3_errcode(handle());
  std::string reason = sqlite3_errmsg(handle());
  // A missing table or column is a plain SQLITE_ERROR, and a row that should not be there yet breaks a constraint.
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR || code == SQLITE_CONSTRAINT)
    damaged(reason);
  if (code == SQLITE_FULL) reason = "the disk is full";
  if (code == SQLITE_BUSY) reason = "another program has kept it locked for two minutes";
  if (code == SQLITE_READONLY) reason = "the file or its folder is read-only";
  if (const int cause = system_error_of(handle()); cause != 0 && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN)) {
    reason += fmt::format(" ({})", std::generic_category().message(cause));
  }
  throw StoreError(fmt::format("cannot {} {}: {}", access_ <= Access::frozen ? "read" : "write", shown_, reason));
}

void Database::damaged(std::string_view what) const {
  throw StoreError(fmt::format("{} is damaged or cut short: {}", shown_, what));
}

Statement::Statement(Database& database, const char* sql) : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(database.handle(), sql, -1, &prepared, nullptr) != SQLITE_OK) database.fail();
  handle_.reset(prepared);
}

bool Statement::step() {
  const int status = sqlite3_step(handle_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.fail();
  return status == SQLITE_ROW;
}

void Statement::reset() { sqlite3_reset(handle_.get()); }

void Statement::bind_integer(int index, std::int64_t value) {
  if (sqlite3_bind_int64(handle_.get(), index, value) != SQLITE_OK) database_.fail();
}

// A null pointer would be bound as NULL.
void Statement::bind(int index, std::string_view text) {
  if (sqlite3_bind_text64(handle_.get(), index, text.empty() ? "" : text.data(), text.size(), SQLITE_STATIC,
                          SQLITE_UTF8) != SQLITE_OK)
    database_.fail();
}

void Statement::bind(int index, Blob blob) {
  if (sqlite3_bind_blob64(handle_.get(), index, blob.bytes.empty() ? "" : blob.bytes.data(), blob.bytes.size(),
                          SQLITE_STATIC) != SQLITE_OK)
    database_.fail();
}

std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(handle_.get(), column); }

std::string_view Statement::bytes(int column) const {
  const void* data = sqlite3_column_blob(handle_.get(), column);
  return {static_cast<const char*>(data), static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

std::uint64_t Statement::row_hash() const {
  return hash_of_row(sqlite3_column_count(handle_.get()),
                     [&](int column) { return sqlite3_column_value(handle_.get(), column); });
}

}  // namespace tropism
