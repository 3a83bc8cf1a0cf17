// Changes to the model of another agent, under the rationality constraints of Hindriks and van Riemsdijk's
// Definition 1: its beliefs are consistent, each of its goals is, and no goal follows from its beliefs.
#include <algorithm>
#include <ranges>

#include "mind/normal_form.hpp"
#include "mind/revision.hpp"
#include "mind/setting.hpp"

namespace tropism {
namespace {

TermSet conjuncts_of(Term formula) {
  TermSet conjuncts;
  for_each_conjunct(formula, [&](Term term) { conjuncts.insert(term); });
  return conjuncts;
}

}  // namespace

/// Stored literals never contradict each other, so a contradiction needs a common rule on at least one side.
template <class Visit>
void Revision::for_each_possible_conflict(Visit visit) {
  const RuleSet& rules = solver_.mind().rules;
  for (const Rule* rule : rules.common_rules) {
    const Bindings::Scope scope(bindings_);
    const Term head = bindings_.instantiate(rule->head.act, bindings_.frame(rule->frame_size)).arg(2);
    const Term opposite = bindings_.resolve(bindings_.make(Sense::complement, {head}), nullptr);
    try {
      visit(bindings_.make(Sense::conjunction, {opposite, head}));
    } catch (const LimitError&) {
      throw;
    } catch (const RuleError&) {  // NOLINT(bugprone-empty-catch): a rule that only tests its arguments lists nothing
    }
  }
}

bool Revision::is_contradictory(Term owner, Term formula) {
  bool found = false;
  if (formula.sense() == Sense::conjunction) {
    const TermSet conjuncts = conjuncts_of(formula);
    for_each_conjunct(formula, [&](Term term) {
      found = found || (term.sense() == Sense::complement && conjuncts.has(term.arg(0)));
    });
  }
  if (solver_.mind().rules.common_rules.empty()) return found;
  const Term world = solver_.world_of(formula);
  for_each_possible_conflict([&](Term conflict) { found = found || solver_.entails(owner, world, conflict); });
  return found;
}

void Revision::believe_of(Term owner, Term formula) {
  if (is_contradictory(owner, formula)) return;
  const std::size_t settled = solver_.mind().unsettled.size();
  const Term beliefs = normal_belief(bindings_, terms_.compound(Sense::belief, {owner, formula}));
  for_each_conjunct(beliefs, [&](Term belief) {
    if (belief.sense() == Sense::desire) {
      adopt_for(belief);
    } else if (belief.sense() != Sense::truth) {
      hold(belief);
    }
  });
  for_each_possible_conflict([&](Term conflict) { contract(owner, conflict, beliefs); });
  drop_achieved_goals(settled);
}

/// The paper's ⊖: removes stored beliefs until the formula no longer follows, unless it would follow from `kept` alone.
void Revision::contract(Term owner, Term formula, Term kept) {
  std::vector<const Fact*> matched;
  Solver::FactSet hidden;
  const Setting noting(solver_.matched, &matched);
  const Setting<const Solver::FactSet*> hiding(solver_.hidden, &hidden);
  const auto follows = [&] {
    matched.clear();
    return solver_.entails(owner, terms_.nil(), formula);
  };
  if (!follows()) return;
  const TermSet untouchable = conjuncts_of(kept);
  std::vector<const Fact*> given_up;
  do {
    const auto support = std::find_if(matched.rbegin(), matched.rend(), [&](const Fact* fact) {
      return fact->term.sense() == Sense::belief && fact->relation->space == Space::belief &&
             !untouchable.has(fact->term);
    });
    if (support == matched.rend()) return;
    hidden.insert(given_up.emplace_back(*support));
  } while (follows());
  // An early choice may have been made needless by a later one.
  for (const Fact* fact : given_up | std::views::take(given_up.size() - 1)) {
    hidden.erase(fact);
    if (follows()) hidden.insert(fact);
  }
  for (const Fact* fact : given_up) {
    if (hidden.contains(fact)) remove(fact->term);
  }
}

void Revision::disbelieve_of(Term pattern) {
  const Term owner = bindings_.resolve(pattern.arg(0), nullptr);
  const Term formula = bindings_.resolve(pattern.arg(1), nullptr);
  if (owner == solver_.mind().name || formula.is_variable()) return;
  if (pattern.sense() == Sense::desire) {
    for (const Term goal : solver_.goals_entailing(owner, formula)) remove(goal);
  } else if (formula.sense() == Sense::disjunction || solver_.mind().rules.common(formula.functor()) != nullptr) {
    contract(owner, formula, terms_.truth());
  }
}

void Revision::adopt_for(Term goal) {
  Mind& mind = solver_.mind();
  const Term owner = goal.arg(0);
  if (owner == mind.name) return hold(goal);
  if (mind.facts.find(Space::belief, goal) != nullptr || is_contradictory(owner, goal.arg(1))) return;
  for_each_conjunct(goal.arg(1), [&](Term conjunct) {
    if (conjunct.sense() == Sense::done) remove(terms_.wrap(terms_.symbol(Sense::belief), {owner, conjunct}));
  });
  Ref<Desire> desire(new Desire(mind, goal, 0));
  desire->of_model = true;
  if (!is_achieved(*desire)) attach(std::move(desire), add(mind.facts.relation(Space::belief, goal.functor()), goal));
}

Desire& Revision::attach(Ref<Desire> desire, Fact& goal) {
  desire->of_model = true;
  desire->age = goal.rank;
  desire->facts.push_back(&goal);
  for_each_conjunct(goal.term.arg(1), [&](Term conjunct) {
    const Term part = terms_.wrap(solver_.goal_part, {goal.term.arg(0), conjunct, goal.term.arg(1)});
    desire->facts.push_back(&desire->mind.facts.add(Space::goal, part, goal.rank));
  });
  goal.owner = desire.get();
  return *desire.detach();
}

/// A later condition of the same rule must not see a goal that the change has achieved.
void Revision::drop_achieved_goals(std::size_t settled) {
  const ThinVector<Ref<Desire>>& unsettled = solver_.mind().unsettled;
  for (std::size_t index = settled; index < unsettled.size(); ++index) {
    if (Desire& desire = *unsettled[index]; desire.of_model && !desire.is_dropped()) {
      desire.unsettled = false;
      if (is_achieved(desire)) drop(desire);
    }
  }
}

}  // namespace tropism
