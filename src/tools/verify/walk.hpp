// A run through the graph of states, put together from shortest paths.
#pragma once

#include <boost/dynamic_bitset.hpp>

#include "tools/verify/search.hpp"

namespace tropism::verify {

using States = boost::dynamic_bitset<>;

/// A part of the graph.
struct Region {
  States states;
  /// If set, the ways that are left out.
  std::function<bool(Way)> shuns{};

  [[nodiscard]] bool has(const Edge& edge) const { return states[edge.target] && !(shuns && shuns(edge.way)); }
};

class Walk {
 public:
  /// It has come to the state by a shortest path.
  Walk(const Search& graph, Id its_state) : state(its_state), path(graph.path_to(its_state)), graph_(graph) {}

  /// To the nearest state of `goal`, through the region. There must be a way.
  void go(const Region& meanwhile, const States& goal);
  /// One edge, unless the run has ended.
  void step_into(const Region& goal);
  void take(const Edge& edge) {
    path.ways.push_back(edge.way);
    state = edge.target;
  }

  Id state;
  Path path;

 private:
  const Search& graph_;
};

}  // namespace tropism::verify
