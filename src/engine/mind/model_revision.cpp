// Changes to the model of another agent, under the rationality constraints of Hindriks and van Riemsdijk's
// Definition 1: its beliefs are consistent, each of its goals is, and no goal follows from its beliefs.
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <ranges>

#include "base/setting.hpp"
#include "engine/logic/satisfiability.hpp"
#include "engine/mind/model_logic.hpp"
#include "engine/mind/normal_form.hpp"
#include "engine/mind/revision.hpp"

namespace tropism {
namespace {

TermSet conjuncts_of(Term formula) {
  TermSet conjuncts;
  for_each_conjunct(formula, [&](Term term) { conjuncts.insert(term); });
  return conjuncts;
}

bool has_compound_part(ModelLogic& logic, Term formula) {
  bool any = false;
  for_each_conjunct(formula, [&](Term conjunct) { any = any || logic.is_compound(conjunct); });
  return any;
}

Term opposite_of(Bindings& bindings, Term formula) {
  return bindings.resolve(bindings.make(Sense::complement, {formula}), nullptr);
}

/// Visits the formula together with its opposite.
template <class Visit>
void try_conflict(Bindings& bindings, Term formula, Visit& visit) try {
  visit(bindings.make(Sense::conjunction, {opposite_of(bindings, formula), formula}));
} catch (const LimitError&) {
  throw;
} catch (const RuleError&) {  // NOLINT(bugprone-empty-catch): a rule that only tests its arguments lists nothing
}

/// In the first edition, these were the only stored formulas that could be at odds with a literal.
template <class Visit>
void try_denied_formulas(Bindings& bindings, Visit& visit) {
  for (const Sense sense : {Sense::conjunction, Sense::disjunction}) {
    const Bindings::Scope scope(bindings);
    try_conflict(bindings, bindings.make(sense, {bindings.fresh_variable(), bindings.fresh_variable()}), visit);
  }
}

using Goals = boost::container::small_vector<const Goal*, 16>;

Goals premises_of(const Rule& rule) {
  Goals goals{rule.condition};
  for (std::size_t index = 0; index < goals.size(); ++index) {
    for (const Goal* next : {goals[index]->next, goals[index]->inner, goals[index]->other}) {
      if (next != nullptr && std::ranges::find(goals, next) == goals.end()) goals.push_back(next);
    }
  }
  return goals;
}

/// Tries the conflicts of what has changed, and of each conclusion that can depend on it, bound as far as the change
/// binds it. A premise that is reached again binds nothing, and is then done with, so recursive rules end.
template <class Visit>
void try_consequences(Bindings& bindings, const RuleSet& rules, Term changed, Goals& reached, Visit& visit) {
  try_conflict(bindings, changed, visit);
  for (const Rule* rule : rules.common_rules) {
    for (const Goal* premise : premises_of(*rule)) {
      if (premise->op != Goal::Op::in_model) continue;
      const auto times = std::ranges::count(reached, premise);
      const Bindings::Scope scope(bindings);
      Term* frame = bindings.frame(rule->frame_size);
      const bool is_any = premise->a.tag() == Term::Tag::slot;
      if (times > 1 || (!is_any && !bindings.unify(premise->a, frame, changed, nullptr))) continue;
      if (times > 0) frame = bindings.frame(rule->frame_size);
      reached.push_back(premise);
      try_consequences(bindings, rules, bindings.instantiate(rule->head.act, frame).arg(2), reached, visit);
    }
  }
}

}  // namespace

/// A default, such as `ok :- not faulty`, follows from nothing, but no longer once the owner's beliefs have defeated
/// it.
bool Revision::denies_defeated_default(Term owner, Term formula) {
  const Bindings::Scope scope(bindings_);
  const Term denied = opposite_of(bindings_, formula);
  return solver_.mind().rules.common(denied.functor()) != nullptr &&
         solver_.entails(owner, solver_.world_of(terms_.truth()), denied) &&
         !solver_.entails(owner, terms_.nil(), denied);
}

bool Revision::is_contradictory(Term owner, Term formula) {
  if (has_compound_part(*solver_.model_logic, formula) && !satisfy(std::array{Signed{formula}})) return true;
  bool found = false;
  Term world;
  const auto test = [&](Term conflict) { found = found || solver_.entails(owner, world, conflict); };
  if (formula.sense() == Sense::conjunction) {
    const TermSet conjuncts = conjuncts_of(formula);
    for_each_conjunct(formula, [&](Term term) {
      found = found || (term.sense() == Sense::complement && conjuncts.has(term.arg(0)));
    });
    if (!solver_.mind().rules.is_classical) {
      world = solver_.world_of(formula);
      try_denied_formulas(bindings_, test);
    }
  }
  const auto test_rules = [&] {
    for (const Rule* rule : solver_.mind().rules.common_rules) {
      const Bindings::Scope scope(bindings_);
      try_conflict(bindings_, bindings_.instantiate(rule->head.act, bindings_.frame(rule->frame_size)).arg(2), test);
    }
    return found;
  };
  if (found || solver_.mind().rules.common_rules.empty()) return found;
  world = solver_.world_of(formula);
  if (!test_rules()) return false;
  std::vector<Term> rest{terms_.truth()};
  for_each_conjunct(formula, [&](Term conjunct) {
    if (!denies_defeated_default(owner, conjunct)) rest.push_back(conjunct);
  });
  world = terms_.list(rest);
  found = false;
  return test_rules();
}

/// The model was consistent before the change, so only what depends on that is looked at.
void Revision::restore_consistency(Term owner, Term changed, Term kept) {
  const RuleSet& rules = solver_.mind().rules;
  if (rules.is_classical && rules.common_rules.empty()) return;
  ModelLogic& logic = *solver_.model_logic;
  // Through the formulas, a change reaches other literals, and through those, other rules.
  std::vector<Term> pending;
  TermSet drawn_in;
  const auto draw_in = [&](Term literal) {
    if (drawn_in.insert(literal)) pending.push_back(literal);
  };
  const auto resolve = [&](Term conflict) {
    if (rules.is_classical && logic.has_formulas())
      std::ranges::for_each(logic.literals_beside(owner, conflict.arg(0)), draw_in);
    contract(owner, conflict, kept);
  };
  const auto trace = [&](Term formula) {
    const Bindings::Scope scope(bindings_);
    // Its coming has removed its opposite.
    for (const Term each : {formula, opposite_of(bindings_, formula)}) {
      Goals reached;
      try_consequences(bindings_, rules, each, reached, resolve);
    }
  };
  if (!rules.common_rules.empty()) {
    for_each_conjunct(changed, [&](Term belief) {
      const Term formula = belief.sense() == Sense::belief ? belief.arg(1) : belief;
      if (!formula.is_ground() || !logic.is_compound(formula)) return trace(formula);
      for_each_literal({formula}, [&](Signed literal) { draw_in(term_of(terms_, literal)); });
    });
  }
  while (!pending.empty()) {
    const Term literal = pending.back();
    pending.pop_back();
    trace(literal);
  }
  if (!rules.is_classical) try_denied_formulas(bindings_, resolve);
}

/// Gives up stored beliefs until the rest are consistent with the formula, and returns them. `beliefs` is its normal
/// form.
std::vector<Term> Revision::make_room(Term owner, Term formula, Term beliefs) {
  ModelLogic& logic = *solver_.model_logic;
  if (!solver_.mind().rules.is_classical || (!logic.has_formulas() && !has_compound_part(logic, formula))) return {};
  for_each_conjunct(beliefs, [&](Term belief) {
    if (belief.sense() == Sense::belief) remove_rivals(belief);
  });
  std::vector<Term> given_up;
  {
    const Setting<bool> only_stored(logic.ignores_rules, true);
    given_up = beliefs_to_give_up(owner, terms_.complement(formula), beliefs);
  }
  for (const Term belief : given_up) remove(belief);
  return given_up;
}

void Revision::believe_of(Term owner, Term formula) {
  if (is_contradictory(owner, formula)) return;
  const std::size_t settled = solver_.mind().unsettled.size();
  const Term beliefs = normal_belief(bindings_, terms_.compound(Sense::belief, {owner, formula}));
  const std::vector<Term> given_up = make_room(owner, formula, beliefs);
  for_each_conjunct(beliefs,
                    [&](Term belief) { belief.sense() == Sense::belief ? hold(belief) : believe_part(belief); });
  restore_consistency(owner, beliefs, beliefs);
  for (const Term belief : given_up) restore_consistency(owner, belief, beliefs);
  drop_achieved_goals(settled);
}

/// The paper's ⊖: removes stored beliefs until the formula no longer follows, unless it would follow from `kept` alone.
void Revision::contract(Term owner, Term formula, Term kept) {
  const std::vector<Term> beliefs = beliefs_to_give_up(owner, formula, kept);
  for (const Term belief : beliefs) remove(belief);
  for (const Term belief : beliefs) restore_consistency(belief.arg(0), belief, kept);
}

std::vector<Term> Revision::beliefs_to_give_up(Term owner, Term formula, Term kept) {
  std::vector<const Fact*> matched;
  Solver::FactSet hidden;
  const Setting noting(solver_.matched, &matched);
  const Setting<const Solver::FactSet*> hiding(solver_.hidden, &hidden);
  const auto follows = [&] {
    matched.clear();
    return solver_.entails(owner, terms_.nil(), formula);
  };
  if (!follows()) return {};
  const TermSet untouchable = conjuncts_of(kept);
  std::vector<const Fact*> given_up;
  do {
    const auto support = std::ranges::find_if(matched.rbegin(), matched.rend(), [&](const Fact* fact) {
      return fact->term.sense() == Sense::belief && fact->relation->space == Space::belief &&
             !untouchable.has(fact->term);
    });
    if (support == matched.rend()) return {};
    hidden.insert(given_up.emplace_back(*support));
  } while (follows());
  // An early choice may have been made needless by a later one.
  for (const Fact* fact : given_up | std::views::take(given_up.size() - 1)) {
    hidden.erase(fact);
    if (follows()) hidden.insert(fact);
  }
  std::vector<Term> beliefs;
  for (const Fact* fact : given_up) {
    if (hidden.contains(fact)) beliefs.push_back(fact->term);
  }
  return beliefs;
}

void Revision::disbelieve_of(Term pattern) {
  const Term owner = bindings_.resolve(pattern.arg(0), nullptr);
  const Term formula = bindings_.resolve(pattern.arg(1), nullptr);
  if (owner == solver_.mind().name || formula.is_variable()) return;
  if (pattern.sense() == Sense::desire) {
    for (const Term goal : solver_.goals_entailing(owner, formula)) remove(goal);
    return;
  }
  if (formula.sense() == Sense::disjunction || solver_.mind().rules.common(formula.functor()) != nullptr ||
      solver_.model_logic->applies(terms_.nil(), formula))
    contract(owner, formula, terms_.truth());
  // Through `not`, losing a belief can make something follow.
  if (owner.is_ground()) restore_consistency(owner, pattern, terms_.truth());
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
  const Term formula = goal.term.arg(1);
  const auto index = [&](Term part) {
    const Term entry = terms_.wrap(solver_.goal_part, {goal.term.arg(0), part, formula});
    desire->facts.push_back(&desire->mind.facts.add(Space::goal, entry, goal.rank));
  };
  for_each_conjunct(formula, index);
  if (has_compound_part(*solver_.model_logic, formula)) {
    // A literal that follows from the goal occurs in it.
    TermSet indexed = conjuncts_of(formula);
    for_each_literal({formula}, [&](Signed literal) {
      if (const Term part = term_of(terms_, literal); indexed.insert(part)) index(part);
    });
  }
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
