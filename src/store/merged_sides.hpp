#pragma once

#include "store/node_runs.hpp"

namespace tropism {

/// The ended sides of all the nodes, as the merged transcript ends them, and then each node's open ones.
void for_each_side(NodeRuns& runs, bool only_open, const std::function<void(const Side&)>& visit);

}  // namespace tropism
