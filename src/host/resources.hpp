// What Linux says of the memory and the disk: how much this process has taken, and how much more it could.
#pragma once

#include <cstdint>
#include <filesystem>

namespace tropism {

/// In bytes.
struct ResourceUse {
  static constexpr std::uint64_t unknown = UINT64_MAX / 4;

  std::uint64_t taken = 0;
  std::uint64_t left = unknown;
};

std::uint64_t resident_memory();
/// The least that the machine, the process's cgroups and its rlimits leave. `root` has `proc` and `sys` under it.
std::uint64_t memory_left(const std::filesystem::path& root = "/");

/// A database and its log.
ResourceUse disk_use_of_store(const std::filesystem::path& path);
/// Nothing is taken unless it is a plain file.
ResourceUse disk_use_of_output(int descriptor);

}  // namespace tropism
