// Visits the parts of compiled rules and of protocols.
#pragma once

#include <set>
#include <vector>

#include "compile/program.hpp"

namespace tropism::verify {

/// The rule, and those nested in it at any depth.
inline RuleList with_nested(const Rule& rule) {
  RuleList rules{&rule};
  for (std::size_t index = 0; index < rules.size(); ++index) {
    for (const Effect& effect : rules[index]->effects) {
      if (effect.intent != nullptr)
        rules.insert(rules.end(), effect.intent->nested.begin(), effect.intent->nested.end());
    }
  }
  return rules;
}

inline RuleList with_nested(const RuleSet& set) {
  RuleList rules;
  for (const Rule* rule : set.all) {
    const RuleList family = with_nested(*rule);
    rules.insert(rules.end(), family.begin(), family.end());
  }
  return rules;
}

/// The goals of the rule's condition and of its branches.
inline std::vector<const Goal*> goals_of(const Rule& rule) {
  std::vector<const Goal*> goals;
  std::set<const Goal*> seen{nullptr};
  const auto add = [&](const Goal* goal) {
    if (seen.insert(goal).second) goals.push_back(goal);
  };
  add(rule.condition);
  for (const Effect& effect : rule.effects) add(effect.condition);
  for (std::size_t done = 0; done < goals.size();) {
    const Goal& goal = *goals[done++];
    for (const Goal* link : {goal.inner, goal.other, goal.next}) add(link);
  }
  return goals;
}

/// Its messages, then its timeouts.
inline std::vector<const Arc*> arcs_of(const State& state) {
  std::vector<const Arc*> arcs;
  for (const auto* kind : {&state.arcs, &state.timeouts}) {
    for (const Arc& arc : *kind) arcs.push_back(&arc);
  }
  return arcs;
}

}  // namespace tropism::verify
