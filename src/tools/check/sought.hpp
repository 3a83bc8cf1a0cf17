// What a test looks for in a mind, and the patterns in the rules that could put it there.
#pragma once

#include "tools/check/flow.hpp"

namespace tropism::check {

struct Sought {
  Space space;
  /// `p`, `~p` or `DONE(p)`.
  Term pattern;
  /// Where the flow has what a variable among its sources may stand for.
  Table Cast::* table;
  /// What an agent would have to do with it.
  std::string_view verb;
};

/// Of a belief, a desire, an intention or the state of a thread.
std::optional<Sought> sought_by(const Goal& goal);
/// Whether or not their rules ever run.
std::vector<Term> sources_of(const Sought& sought, const RuleSet& rules, Terms& terms);

}  // namespace tropism::check
