#include "store/run_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <boost/endian/conversion.hpp>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <system_error>
#include <utility>

#include "store/format.hpp"
#include "store/sqlite.hpp"

namespace tropism {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view runs_folder = "runs";

[[noreturn]] void fail(std::string_view doing, const fs::path& path, int error = errno) {
  throw StoreError(fmt::format("cannot {} {}: {}", doing, path.string(), std::generic_category().message(error)));
}

/// Makes a file's content, or a folder's names, survive a loss of power.
void sync_path(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  if (error != 0) fail("sync", path, error);
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  if (fs::exists(folder, error)) return;
  const fs::path parent = fs::absolute(folder).parent_path();
  make_folder(parent);
  fs::create_directory(folder, error);
  if (error) fail("create the folder", folder, error.value());
  sync_path(parent);
}

std::uint64_t last_number(const std::string& name) {
  std::uint64_t last = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(runs_folder)) {
    const std::string stem = entry.path().stem().string();
    std::uint64_t number = 0;
    if (entry.path().extension() == ".db" && stem.starts_with(name + '-') &&
        std::from_chars(stem.data() + name.size() + 1, stem.data() + stem.size(), number).ptr ==
            stem.data() + stem.size()) {
      last = std::max(last, number);
    }
  }
  return last;
}

/// Processes in different containers may share a folder and a process id.
fs::path make_temporary(const fs::path& folder) {
  for (unsigned attempt = 1;; ++attempt) {
    fs::path path = folder / fmt::format(".tropism-{}-{}.new", getpid(), attempt);
    if (const int created = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666); created >= 0) {
      close(created);
      return path;
    }
    if (errno != EEXIST) fail("create a run in", folder);
  }
}

/// Lets one process at a time name a run in a folder, where the file system can lock one.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    // Only for a moment: `flock FOLDER tropism run …` holds this very lock until we end.
    for (int tries = 2000; tries > 0 && flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; --tries)
      usleep(1000);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() {
    if (descriptor_ >= 0) close(descriptor_);
  }

 private:
  int descriptor_;
};

/// Never as a standard stream that the user has closed, or the transcript would be written over the run.
int open_to_lock(const fs::path& path) {
  const int opened = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (opened < 0 || opened > STDERR_FILENO) return opened;
  const int moved = fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(opened);
  return moved;
}

/// False if the name is taken.
bool claim(const fs::path& temporary, const fs::path& path) {
  // Or the log removed below could be that of a run which took the name a moment ago.
  const FolderLock lock(fs::absolute(path).parent_path());
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(path, ignored))) return false;
  // SQLite would apply the log of a deleted run to the new one.
  for (const char* suffix : {"-wal", "-shm", "-journal"}) fs::remove(path.string() + suffix, ignored);
  if (renameat2(AT_FDCWD, temporary.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) == 0) return true;
  // Network file systems have links, but not this kind of rename.
  if (errno == EINVAL && link(temporary.c_str(), path.c_str()) == 0) return unlink(temporary.c_str()) == 0;
  if (errno != EEXIST) fail("create", path);
  return false;
}

}  // namespace

RunLock::RunLock(const fs::path& path) : descriptor_(open_to_lock(path)) {
  if (descriptor_ < 0) fail("write", path);
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
  const int error = errno;
  close(descriptor_);
  if (error != EWOULDBLOCK) fail("lock", path, error);
  throw StoreError(fmt::format("{} is in use: another process is driving this run", path.string()));
}

RunLock::RunLock(RunLock&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}

RunLock::~RunLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

RunLock create_run_file(Destination& destination, const std::function<void(const fs::path&)>& fill) {
  const bool numbered = destination.path.empty();
  const auto taken = [&] {
    return InputError(fmt::format("{} exists, and a run never overwrites; resume it, or choose another name",
                                  destination.path.string()));
  };
  std::error_code ignored;
  if (!numbered && (!destination.path.has_filename() || fs::is_directory(destination.path, ignored)))
    throw InputError(fmt::format("{} is a folder; give the run a file name", destination.path.string()));
  if (!numbered && fs::exists(destination.path, ignored)) throw taken();
  const fs::path folder = numbered ? fs::path(runs_folder) : fs::absolute(destination.path).parent_path();
  make_folder(folder);

  const fs::path temporary = make_temporary(folder);
  try {
    fill(temporary);
    sync_path(temporary);
    RunLock lock(temporary);
    for (std::uint64_t number = numbered ? last_number(destination.name) + 1 : 0;; ++number) {
      if (numbered) destination.path = folder / fmt::format("{}-{}.db", destination.name, number);
      if (claim(temporary, destination.path)) break;
      if (!numbered) throw taken();
    }
    sync_path(folder);
    return lock;
  } catch (...) {
    fs::remove(temporary, ignored);
    throw;
  }
}

bool check_header(const fs::path& path) {
  // From SQLite's description of its file format.
  constexpr std::string_view magic("SQLite format 3\0", 16);
  constexpr std::size_t header_bytes = 100;
  constexpr std::size_t page_size_offset = 16;
  constexpr std::size_t mode_offset = 18;
  constexpr std::size_t id_offset = 68;
  constexpr char without_log = 1;

  const std::string name = path.string();
  if (access(path.c_str(), R_OK) != 0)
    throw InputError(fmt::format("cannot read {}: {}", name, std::generic_category().message(errno)));
  if (!fs::is_regular_file(path)) throw InputError(fmt::format("{} is not a Tropism run", name));
  Database database(path, Database::Access::read, name);
  const std::string header = database.read_bytes(0, header_bytes);
  if (!header.starts_with(magic)) throw InputError(fmt::format("{} is not a Tropism run", name));
  if (header.size() < header_bytes) database.damaged("it ends inside its header");
  const auto* bytes = reinterpret_cast<const unsigned char*>(header.data());
  if (boost::endian::load_big_u32(bytes + id_offset) != application_id)
    throw InputError(fmt::format("{} is not a Tropism run, but some other SQLite database", name));
  // SQLite misses whole pages, but fills up the last one with zeros.
  const std::uint32_t page_bytes = boost::endian::load_big_u16(bytes + page_size_offset);
  if (header[mode_offset] == without_log && page_bytes != 0 && fs::file_size(path) % page_bytes != 0)
    database.damaged("it ends inside a page");
  if (fs::exists(fs::canonical(path).string() + "-journal")) database.undo_interrupted_write();
  return header[mode_offset] != without_log;
}

ReadingGuard::ReadingGuard(fs::path path) : path_(std::move(path)) {
  uses_log_ = check_header(path_);
  if (!uses_log_) return;
  const fs::path file = fs::canonical(path_);
  std::error_code error;
  const std::uintmax_t log_bytes = fs::file_size(file.string() + "-wal", error);
  lacks_log_ = error || log_bytes == 0;
  may_write_ = ::access(file.c_str(), W_OK) == 0 && ::access(file.parent_path().c_str(), W_OK) == 0;
}

// One who may not write would fail to make the log's files, or make them such that the owner could not use them.
Database ReadingGuard::open() const {
  using enum Database::Access;
  if (!uses_log_ || may_write_) return {path_, read, path_.string()};
  const bool has_index = fs::exists(fs::canonical(path_).string() + "-shm");
  return {path_, lacks_log_ ? frozen : (has_index ? read : alone), path_.string()};
}

// SQLite removes a log when its last connection closes, but only if that one could write.
ReadingGuard::~ReadingGuard() try {
  if (!is_at_rest_ && !(lacks_log_ && may_write_)) return;
  Database(path_, Database::Access::write, {})
      .attempt(is_at_rest_ ? "PRAGMA journal_mode = DELETE" : "PRAGMA user_version");
} catch (const std::exception&) {
  return;  // The files stay, which does no harm.
}

fs::path newest_run() {
  std::error_code error;
  std::tuple<fs::file_time_type, std::size_t, fs::path> newest{fs::file_time_type::min(), 0, {}};
  for (const fs::directory_entry& entry : fs::directory_iterator(runs_folder, error)) {
    // Of two written in one tick of the file system's clock, the higher number is the newer.
    if (entry.path().extension() == ".db")
      newest = std::max(newest, {entry.last_write_time(error), entry.path().native().size(), entry.path()});
  }
  if (std::get<fs::path>(newest).empty())
    throw InputError("there is no run in runs/; name a database, or make one with `tropism run FILE`");
  return std::get<fs::path>(newest);
}

}  // namespace tropism
