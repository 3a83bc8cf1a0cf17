#pragma once

#include <string>

#include "store/node_runs.hpp"

namespace tropism {

/// Says what `prune` has removed. Empty if nothing.
std::string pruning_note(const Archive& archive);

/// A line for each thing that the databases lack: nodes, the run's end, and what was pruned. Empty if nothing.
std::string gaps_note(const NodeRuns& runs);

}  // namespace tropism
