// A run's file as the operating system sees it: its name, its header, and the lock of the one process that drives it.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "store/sqlite.hpp"

namespace tropism {

/// Held for as long as the run may be written. It must outlive the process's connections to the file, because
/// closing any descriptor of a file drops all the locks that SQLite holds on it.
class RunLock {
 public:
  /// Throws StoreError if another process holds it.
  explicit RunLock(const std::filesystem::path& path);
  RunLock(RunLock&& other) noexcept;
  RunLock(const RunLock&) = delete;
  RunLock& operator=(const RunLock&) = delete;
  RunLock& operator=(RunLock&&) = delete;
  ~RunLock();

 private:
  int descriptor_;
};

/// Where a new run goes: at `path`, or else in the next free `runs/NAME-N.db`.
struct Destination {
  std::filesystem::path path;
  std::string name;
};

/// Has `fill` write a file under a temporary name, then gives it its own, so that no crash leaves half a run.
/// Sets the destination's path. It never overwrites.
RunLock create_run_file(Destination& destination, const std::function<void(const std::filesystem::path&)>& fill);

/// Throws InputError unless the file begins as a stored run does, and StoreError if it is cut short.
/// It writes only to undo a write that a crash cut in two. Returns whether the file is to have a write-ahead log.
bool check_header(const std::filesystem::path& path);

/// Lets a run be read in any folder, and removes the files that SQLite makes for that. It must outlive the connection.
/// The log of a run that crashed is left as it is.
class ReadingGuard {
 public:
  explicit ReadingGuard(std::filesystem::path path);
  ReadingGuard(const ReadingGuard&) = delete;
  ReadingGuard& operator=(const ReadingGuard&) = delete;
  ~ReadingGuard();

  [[nodiscard]] Database open() const;
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// It is to have a write-ahead log, and has none or an empty one.
  [[nodiscard]] bool lacks_log() const { return lacks_log_; }
  /// Its driver has stopped, and left the log only because of a reader.
  void note_at_rest() { is_at_rest_ = uses_log_ && may_write_; }

 private:
  std::filesystem::path path_;
  bool uses_log_ = false;
  bool lacks_log_ = false;
  bool may_write_ = false;
  bool is_at_rest_ = false;
};

/// The newest in `runs/`. Throws InputError if there is none.
std::filesystem::path newest_run();

}  // namespace tropism
