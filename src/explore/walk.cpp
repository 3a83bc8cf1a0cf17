#include "explore/walk.hpp"

#include <ranges>

namespace tropism::explore {

void Walk::go(const States& meanwhile, const States& goal) {
  std::vector<Id> parents(graph_.size(), none);
  parents[state] = state;
  std::vector<Id> reached{state};
  std::size_t next = 0;
  for (; !goal[reached.at(next)]; ++next) {
    const Id from = reached[next];
    if (!meanwhile[from]) continue;
    for (const Edge& edge : graph_.edges(from)) {
      if (parents[edge.target] != none) continue;
      parents[edge.target] = from;
      reached.push_back(edge.target);
    }
  }
  std::vector<Id> path;
  for (Id at = reached[next]; at != state; at = parents[at]) path.push_back(at);
  for (const Id target : std::views::reverse(path))
    take(*std::ranges::find(graph_.edges(state), target, &Edge::target));
}

void Walk::step_into(const States& goal) {
  const std::span edges = graph_.edges(state);
  const auto edge = std::ranges::find_if(edges, [&](const Edge& each) { return goal[each.target]; });
  if (edge != edges.end()) take(*edge);
}

}  // namespace tropism::explore
