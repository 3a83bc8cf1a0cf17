// A run through the graph of states, put together from shortest paths.
#pragma once

#include <boost/dynamic_bitset.hpp>

#include "explore/search.hpp"

namespace tropism::explore {

using States = boost::dynamic_bitset<>;

class Walk {
 public:
  explicit Walk(const Search& graph) : graph_(graph) {}

  /// To the nearest state of `goal`, through those of `meanwhile`. There must be a way.
  void go(const States& meanwhile, const States& goal);
  /// One step, unless the run has ended.
  void step_into(const States& goal);
  void take(const Edge& edge) {
    schedule.push_back(edge.actor);
    state = edge.target;
  }

  Id state = 0;
  std::vector<Actor> schedule;
  std::optional<std::size_t> loop;

 private:
  const Search& graph_;
};

}  // namespace tropism::explore
