// Visits the parts of compiled rules and of protocols.
#pragma once

#include <set>
#include <vector>

#include "language/compile/program.hpp"

namespace tropism {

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

/// Calls `visit` on the pattern and on each of its parts.
template <class Visit>
void for_each_part(Term pattern, const Visit& visit) {
  for (std::vector pending{pattern}; !pending.empty();) {
    const Term part = pending.back();
    pending.pop_back();
    if (!part) continue;
    visit(part);
    if (part.tag() == Term::Tag::computed || part.arity() > 0)
      pending.insert(pending.end(), part.args().begin(), part.args().end());
  }
}

/// The elements of a list, or any other pattern alone.
inline std::vector<Term> members_of(Term group) {
  std::vector<Term> members;
  for (; group.sense() == Sense::cons; group = group.arg(1)) members.push_back(group.arg(0));
  if (group.sense() != Sense::nil) members.push_back(group);
  return members;
}

/// The parts of a property that name agents, in their `head.agent`.
inline RuleList agent_queries_of(const Program& program, const Temporal& formula) {
  RuleList queries;
  if (formula.knowers != nullptr) queries.push_back(formula.knowers);
  if (formula.op == Temporal::Op::state) {
    for (const MindTest& test : program.state_formulas[formula.state].tests) queries.push_back(test.query);
  }
  for (const Temporal& part : formula.parts)
    std::ranges::copy(agent_queries_of(program, part), std::back_inserter(queries));
  return queries;
}

/// Whether two patterns may stand for the same term, if each use of a variable may have a value of its own.
inline bool may_unify(Term left, Term right) {
  if (left.is_ground() && right.is_ground()) return left == right;
  if (!(left.has_node() || left.is_small()) || !(right.has_node() || right.is_small())) return true;
  for (const Term side : {left, right}) {
    if (side.sense() == Sense::open_record) return true;
    // `~P` is any term, once P can be a complement.
    if (side.sense() == Sense::complement && side.arg(0).tag() == Term::Tag::slot) return true;
  }
  return left.functor() == right.functor() && std::ranges::equal(left.args(), right.args(), may_unify);
}

/// Every pattern that is written in the rule itself.
inline std::vector<Term> patterns_of(const Rule& rule) {
  const Head& head = rule.head;
  std::vector<Term> patterns{head.agent, head.act, head.receiver, head.content, head.protocol, head.conversation};
  for (const Goal* goal : goals_of(rule)) patterns.insert(patterns.end(), {goal->a, goal->b, goal->c});
  for (const Effect& effect : rule.effects) {
    patterns.push_back(effect.term);
    if (const Intent* intent = effect.intent)
      patterns.insert(patterns.end(), {intent->act, intent->receivers, intent->content, intent->conversation});
  }
  return patterns;
}

/// Every pattern in what an agent runs on: its facts, its rules and its ACL.
inline std::vector<Term> patterns_of(const RuleSet& set) {
  std::vector<Term> patterns;
  RuleList rules = with_nested(set);
  for (const Precondition& precondition : set.preconditions) rules.push_back(precondition.rule);
  for (const Initial& initial : set.initial) patterns.push_back(initial.fact);
  for (const Rule* rule : rules) std::ranges::copy(patterns_of(*rule), std::back_inserter(patterns));
  for (const Performative& performative : set.language->performatives) patterns.push_back(performative.name);
  for (const Protocol* protocol : set.language->protocols) {
    patterns.push_back(protocol->name);
    for (const State& state : protocol->states) {
      patterns.push_back(state.name);
      for (const Arc* arc : arcs_of(state)) patterns.insert(patterns.end(), {arc->content, arc->test, arc->target});
    }
  }
  return patterns;
}

}  // namespace tropism
