#include "store/run_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <boost/endian/conversion.hpp>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <fstream>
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

/// False if the name is taken.
bool claim(const fs::path& temporary, const fs::path& path) {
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

RunLock::RunLock(const fs::path& path) : descriptor_(open(path.c_str(), O_RDWR | O_CLOEXEC)) {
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
  if (!numbered && fs::exists(destination.path, ignored)) throw taken();
  const fs::path folder = numbered ? fs::path(runs_folder) : fs::absolute(destination.path).parent_path();
  make_folder(folder);

  const fs::path temporary = folder / fmt::format(".tropism-{}-{}.new", getpid(), gettid());
  const int created = open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (created < 0) fail("create a run in", folder);
  close(created);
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

void check_header(const fs::path& path) {
  constexpr std::string_view magic("SQLite format 3\0", 16);
  constexpr std::size_t id_offset = 68;
  std::array<char, id_offset + 4> header{};
  std::ifstream in(path, std::ios::binary);
  if (!in) throw InputError(fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)));
  in.read(header.data(), header.size());
  const bool is_sqlite = std::string_view(header.data(), magic.size()) == magic;
  if (is_sqlite && !in)
    throw StoreError(fmt::format("{} is damaged or cut short: it ends inside its header", path.string()));
  if (!is_sqlite ||
      boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(&header[id_offset])) != application_id) {
    throw InputError(
        fmt::format("{} is not a Tropism run{}", path.string(), is_sqlite ? ", but some other SQLite database" : ""));
  }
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
