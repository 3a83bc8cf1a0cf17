#pragma once

#include <string>

#include "store/node_runs.hpp"

namespace tropism {

/// Says what `prune` has removed, and what losses were accepted. Empty if nothing.
std::string gaps_note(Archive& archive);

/// A line for each thing that the databases lack: nodes, the run's end, and what was pruned or lost. Empty if nothing.
std::string gaps_note(const NodeRuns& runs);

}  // namespace tropism
