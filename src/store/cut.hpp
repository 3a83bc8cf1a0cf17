// Takes the conversations that are over out of a stored run.
#pragma once

#include "store/archive.hpp"
#include "store/bygones.hpp"

namespace tropism {

struct Cut {
  Snapshot horizon;
  Bygones bygones;
};

struct Pruned {
  std::uint64_t conversations = 0;
  std::uint64_t messages = 0;
  Horizon horizon;
};

/// Whether an earlier prune was cut short before it gave the space back, or while its VACUUM was only in the log.
bool has_slack(Archive& archive);
/// Also gives the space back. The caller holds the run's lock, and no archive of it.
Pruned make_cut(const std::filesystem::path& path, const std::optional<Cut>& cut, bool slack);

}  // namespace tropism
