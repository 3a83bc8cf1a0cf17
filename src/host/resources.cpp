#include "host/resources.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace tropism {
namespace {

namespace fs = std::filesystem;

/// In bytes, from /proc/self/statm.
struct Footprint {
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::uint64_t data = 0;
};

Footprint footprint() {
  Footprint pages;
  std::uint64_t other = 0;
  std::ifstream("/proc/self/statm") >> pages.mapped >> pages.resident >> other >> other >> other >> pages.data;
  const auto page = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  return {pages.mapped * page, pages.resident * page, pages.data * page};
}

/// The number that a file begins with, or that follows the first word of one of its lines.
std::optional<std::uint64_t> number_in(const fs::path& file, std::string_view key = {}) {
  std::ifstream in(file);
  for (std::string word; !key.empty() && in >> word && word != key;)
    in.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  std::uint64_t number = 0;
  return in >> number ? std::optional(number) : std::nullopt;
}

std::uint64_t rest_of(std::uint64_t limit, std::uint64_t used) { return limit - std::min(limit, used); }

/// The two versions of cgroups differ only in their names for things.
struct CgroupNames {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* active_cache;
  const char* inactive_cache;
};
constexpr CgroupNames version_1{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
                                "total_active_file", "total_inactive_file"};
constexpr CgroupNames version_2{"sys/fs/cgroup", "memory.max", "memory.current", "active_file", "inactive_file"};

/// Any ancestor may have the tightest limit, and a container sees its own group at the top.
std::uint64_t left_in_cgroup(const fs::path& root, const CgroupNames& names, fs::path group) {
  std::uint64_t left = ResourceUse::unknown;
  for (;; group = group.parent_path()) {
    const fs::path folder = root / names.mount / group;
    if (const std::uint64_t limit = number_in(folder / names.limit).value_or(ResourceUse::unknown);
        limit < ResourceUse::unknown) {
      // The kernel gives up cached files before it kills anything.
      const std::uint64_t cache = number_in(folder / "memory.stat", names.active_cache).value_or(0) +
                                  number_in(folder / "memory.stat", names.inactive_cache).value_or(0);
      left = std::min(left, rest_of(limit, rest_of(number_in(folder / names.usage).value_or(0), cache)));
    }
    if (group.empty()) return left;
  }
}

std::uint64_t left_under(decltype(RLIMIT_AS) resource, std::uint64_t used) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? rest_of(limit.rlim_cur, used) : ResourceUse::unknown;
}

/// Some file systems report no size at all.
std::uint64_t free_space(const struct statvfs& disk) {
  return disk.f_blocks == 0 ? ResourceUse::unknown : disk.f_bavail * disk.f_frsize;
}

}  // namespace

std::uint64_t resident_memory() { return footprint().resident; }

std::uint64_t memory_left(const fs::path& root) {
  const Footprint own = footprint();
  std::uint64_t left =
      std::min({ResourceUse::unknown, left_under(RLIMIT_AS, own.mapped), left_under(RLIMIT_DATA, own.data)});
  if (const auto kilobytes = number_in(root / "proc/meminfo", "MemAvailable:"))
    left = std::min(left, *kilobytes << 10U);
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group);) {
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    const CgroupNames& names = controllers.empty() ? version_2 : version_1;
    left = std::min(left, left_in_cgroup(root, names, fs::path(group).relative_path()));
  }
  return left;
}

ResourceUse disk_use_of_store(const fs::path& path) {
  ResourceUse use;
  for (const char* suffix : {"", "-wal"}) {
    if (struct stat file{}; stat((path.string() + suffix).c_str(), &file) == 0)
      use.taken += static_cast<std::uint64_t>(file.st_size);
  }
  if (struct statvfs disk{}; statvfs(path.c_str(), &disk) == 0) use.left = free_space(disk);
  return use;
}

ResourceUse disk_use_of_output(int descriptor) {
  struct stat file{};
  struct statvfs disk{};
  if (fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode) || fstatvfs(descriptor, &disk) != 0) return {};
  return {static_cast<std::uint64_t>(file.st_size), free_space(disk)};
}

}  // namespace tropism
