// A compiled condition as the list of its conjuncts, and what can be told of each without running it.
#pragma once

#include <deque>
#include <set>
#include <vector>

#include "language/compile/rule_set.hpp"

namespace tropism {

using SlotSet = std::set<std::uint32_t>;

SlotSet slots_in(Term pattern);
/// Of the goals from `first` up to `end`, and of those inside them.
SlotSet slots_in(const Goal* first, const Goal* end = nullptr);

/// One goal, or a choice with all its alternatives.
struct Conjunct {
  const Goal* first = nullptr;
  /// The goal that follows it.
  const Goal* end = nullptr;
  SlotSet slots;

  /// Whether it can give an instance its desire or its message.
  [[nodiscard]] bool is_carrier() const;
  /// Whether it has at most one solution.
  [[nodiscard]] bool is_deterministic() const;
  /// Whether it binds all its variables, and to bind some beforehand would only leave solutions out.
  /// Its knowledge rules must bind their heads by one lookup, unless they `may_join` several.
  [[nodiscard]] bool is_listable(const RuleSet& rules, bool may_join) const;
};

std::vector<Conjunct> conjuncts_of(const Goal* condition);
/// Copies of them, as a condition of its own.
const Goal* chained(const std::vector<Conjunct>& conjuncts, std::deque<Goal>& store);

}  // namespace tropism
