// Which endless runs count.
//
// Under weak fairness, whatever stays possible is done in the end: an agent's step, the reading of a sender's mail, and
// the passing of time. A run can then stay among some states for ever if they are strongly connected, and each of those
// duties is done among them or is lifted in one of them.
#pragma once

#include "tools/verify/walk.hpp"

namespace tropism::verify {

class Fairness {
 public:
  Fairness(const Search& graph, Model& model, bool is_weakly_fair);

  /// The states that lie on any cycle, fair or not.
  [[nodiscard]] const States& cyclic() const { return cyclic_; }
  /// The states that lie on a fair cycle within the region.
  [[nodiscard]] States cycling_within(Region region) const;
  /// From such a state, once round a fair cycle.
  void go_round(Region region, Walk& walk) const;

  /// The program's own constraints: each must be visited again and again.
  std::vector<States> recurring;

 private:
  /// Calls `visit` with the members of each strongly connected component that has a cycle, and with it as a region.
  void for_each_component(const Region& region, const std::function<void(Words, const Region&)>& visit) const;
  [[nodiscard]] bool is_fair(Words members, const Region& component) const;
  /// Whether the duty is lifted in the state, or done by an edge from it.
  [[nodiscard]] bool relieves(Id state, Actor duty, const Region& component) const;
  [[nodiscard]] std::vector<Actor> duties(Id state) const;

  const Search& graph_;
  Model& model_;
  bool is_weakly_fair_;
  States cyclic_;
};

}  // namespace tropism::verify
