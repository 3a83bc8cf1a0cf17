// Which nodes belong to one run. Each database has a random identity, and keeps that of each peer from their first
// meeting on. So membership needs no memory in the server, and a cluster's name can be used again.
#pragma once

#include "outside/cluster/status.hpp"

namespace tropism {

/// Why the two cannot be in one cluster, as told to the first; empty if they can.
std::string conflict(const Placement& placement, const NodeStatus& mine, const NodeStatus& theirs);

enum class Arrival : std::uint8_t { new_run, resumed, reconnected, finished };

/// Whether, of two in conflict, this is the one to go. A run that is under way is never pushed out.
bool must_yield(const NodeStatus& mine, const NodeStatus& theirs, Arrival arrival);

}  // namespace tropism
