// A run's file as the operating system sees it: its name, its header, and the lock of the one process that drives it.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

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
/// It writes only to undo a write that a crash cut in two.
void check_header(const std::filesystem::path& path);

/// The newest in `runs/`. Throws InputError if there is none.
std::filesystem::path newest_run();

}  // namespace tropism
