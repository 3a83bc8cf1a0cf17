#include "outside/cluster/membership.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tropism {
namespace {

bool has_met_others(const NodeStatus& status) {
  return std::ranges::count_if(status.channels, [](const Channel& each) { return each.identity != 0; }) > 1;
}

}  // namespace

std::string conflict(const Placement& placement, const NodeStatus& mine, const NodeStatus& theirs) {
  if (theirs.node == mine.node) return fmt::format("another process is already running as node {}", mine.node);
  if (theirs.program != mine.program) {
    return fmt::format(
        "node {} runs a different program; all need the same files, --set, --seed and version of Tropism", theirs.node);
  }
  if (theirs.placement != mine.placement || theirs.channels.size() != mine.channels.size())
    return fmt::format("node {} has a different placement; all need the same --place options, in order", theirs.node);
  for (std::size_t node = 0; node < mine.channels.size(); ++node) {
    const std::uint64_t ours = mine.channels[node].identity;
    const std::uint64_t other = theirs.channels[node].identity;
    if (ours == 0 || other == 0 || ours == other) continue;
    if (node != placement.self) {
      return fmt::format("node {} belongs to another run, with another database for node {}", theirs.node,
                         placement.nodes[node]);
    }
    return fmt::format("node {} knows node {} by another database; resume that one, or take a new --cluster name",
                       theirs.node, mine.node);
  }
  return {};
}

bool must_yield(const NodeStatus& mine, const NodeStatus& theirs, Arrival arrival) {
  if (theirs.has_finished || theirs.is_leaving) return false;
  if (arrival == Arrival::new_run || arrival == Arrival::finished || theirs.identity == mine.identity) return true;
  if (has_met_others(theirs)) return arrival == Arrival::resumed || !has_met_others(mine);
  return !has_met_others(mine) && std::pair(mine.created, mine.identity) > std::pair(theirs.created, theirs.identity);
}

}  // namespace tropism
