// Which endless runs count.
//
// Under weak fairness, whatever stays possible is done in the end: an agent's step, the reading of a sender's mail, and
// the passing of time. A run can then stay among some states for ever if they are strongly connected, and each of those
// is done among them or is not possible in one of them.
#pragma once

#include "explore/walk.hpp"

namespace tropism::explore {

class Fairness {
 public:
  Fairness(const Search& graph, bool is_weakly_fair) : graph_(graph), is_weakly_fair_(is_weakly_fair) {}

  /// Those of the states that lie on a fair cycle within them, or are ends.
  [[nodiscard]] States cycling_within(const States& states) const;
  /// From such a state, once round a fair cycle.
  void go_round(const States& states, Walk& walk) const;

  /// The program's own constraints: each must be visited again and again.
  std::vector<States> recurring;

 private:
  /// Calls `visit` with the members of each strongly connected component, and a set that has just those.
  void for_each_component(const States& states, const std::function<void(Words, const States&)>& visit) const;
  [[nodiscard]] bool is_fair(Words members, const States& component) const;
  [[nodiscard]] std::vector<Actor> duties(Id state) const;

  const Search& graph_;
  bool is_weakly_fair_;
};

}  // namespace tropism::explore
