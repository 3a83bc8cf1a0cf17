// Drops a run's old, ended conversations.
#pragma once

#include <filesystem>
#include <optional>

#include "store/cut.hpp"

namespace tropism {

/// A seq, or else an age in milliseconds before the run's own latest time.
struct Cutoff {
  std::optional<std::uint64_t> seq;
  std::int64_t age = 0;
};

/// All or nothing: a crash or a full disk leaves the run either as it was or pruned.
Pruned prune(const std::filesystem::path& path, Cutoff cutoff);

}  // namespace tropism
