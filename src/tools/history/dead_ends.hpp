// Where a condition gets stuck.
#pragma once

#include <string>
#include <vector>

#include "engine/runtime/world_view.hpp"

namespace tropism {

/// A goal that the search comes to, but never gets past.
struct DeadEnd {
  Span span;
  /// At the first coming.
  std::string bindings;
  /// Empty unless it stopped at a rule error.
  std::string error;
};

/// As ``the goal `N > 0` failed with N = 0``.
std::string dead_end_text(const Sources& sources, const DeadEnd& end);

/// Binds the frame to it. False if there is none, or on a rule error.
bool take_first_solution(WorldView world, const Goal* condition, Term* frame);

/// In the mind that the solver has entered. Empty if the condition holds. The frame is left as it is.
std::vector<DeadEnd> dead_ends(WorldView world, const Rule& rule, const Goal* condition, Term* frame);

}  // namespace tropism
