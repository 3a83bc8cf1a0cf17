#include "tools/verify/walk.hpp"

#include <ranges>

namespace tropism::verify {

void Walk::go(const Region& meanwhile, const States& goal) {
  std::vector<Edge> parents(graph_.size(), {none, {}});
  parents[state].target = state;
  std::vector<Id> reached{state};
  std::size_t next = 0;
  for (; !goal[reached.at(next)]; ++next) {
    const Id from = reached[next];
    if (!meanwhile.states[from]) continue;
    for (const Edge& edge : graph_.edges(from)) {
      if (parents[edge.target].target != none || (meanwhile.shuns && meanwhile.shuns(edge.way))) continue;
      parents[edge.target] = {from, edge.way};
      reached.push_back(edge.target);
    }
  }
  std::vector<Edge> edges;
  for (Id at = reached[next]; at != state; at = parents[at].target) edges.push_back({at, parents[at].way});
  for (const Edge& edge : std::views::reverse(edges)) take(edge);
}

void Walk::step_into(const Region& goal) {
  const std::span edges = graph_.edges(state);
  const auto edge = std::ranges::find_if(edges, [&](const Edge& each) { return goal.has(each); });
  if (edge != edges.end()) take(*edge);
}

}  // namespace tropism::verify
