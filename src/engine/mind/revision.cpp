#include "engine/mind/revision.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/mind/desire_tree.hpp"
#include "engine/mind/normal_form.hpp"
#include "language/term/print.hpp"

namespace tropism {

Fact& Revision::add(Relation& relation, Term belief) {
  Mind& mind = solver_.mind();
  remove_rivals(belief);
  Fact& fact = mind.facts.add(relation, belief, mind.tick());
  note(Space::belief, belief, true);
  return fact;
}

void Revision::remove(Fact& fact) {
  note(Space::belief, fact.term, false);
  if (fact.owner != nullptr) return solver_.mind().remove_desire(*static_cast<Desire*>(fact.owner));
  solver_.mind().facts.remove(fact);
}

void Revision::remove(Term belief) {
  if (Fact* fact = solver_.mind().facts.find(Space::belief, belief)) remove(*fact);
}

void Revision::remove_rivals(Term belief) {
  Mind& mind = solver_.mind();
  if (mind.rules.may_doubt) [[unlikely]] {
    remove_doubts(mind.name, belief);
  }
  if (belief.sense() == Sense::complement) return remove(belief.arg(0));
  if (mind.facts.has_denials()) remove(terms_.complement(belief));
  if (belief.sense() != Sense::belief) return;
  remove_doubts(belief.arg(0), belief.arg(1));
  std::vector<Term> rivals;
  rivals_in_model(belief, rivals);
  for (const Term rival : rivals) remove(rival);
}

void Revision::remove_doubts(Term owner, Term formula) {
  const Symbol* uncertainty = terms_.symbol(Sense::uncertainty);
  const Mind& mind = solver_.mind();
  const Relation* doubts = mind.facts.find_relation(Space::belief, uncertainty);
  if (doubts == nullptr || doubts->facts.size == 0 || !mind.rules.is_classical) return;
  for (const Term side : {formula, terms_.complement(formula)}) remove(terms_.wrap(uncertainty, {owner, side}));
}

/// `U(r, p)` takes the place of the other three attitudes to p.
void Revision::doubt(Term uncertainty) {
  const Term owner = uncertainty.arg(0);
  const Term formula = uncertainty.arg(1);
  for (const Term side : {formula, terms_.complement(formula)})
    owner == solver_.mind().name ? remove(side) : contract(owner, side, terms_.truth());
  remove(terms_.wrap(uncertainty.functor(), {owner, terms_.complement(formula)}));
  hold(uncertainty);
}

/// What cannot stand beside `B(r, p)`: `B(r, ~p)` and `D(r, p)`, and the same further in.
void Revision::rivals_in_model(Term belief, std::vector<Term>& rivals) {
  const Term agent = belief.arg(0);
  const Term believed = belief.arg(1);
  if (believed.sense() == Sense::belief) rivals_in_model(believed, rivals);
  rivals.push_back(terms_.complement(believed));
  for (Term& rival : rivals) rival = terms_.compound(Sense::belief, {agent, rival});
  rivals.push_back(terms_.compound(Sense::desire, {agent, believed}));
}

void Revision::hold(Term belief) {
  Relation& relation = solver_.mind().facts.relation(Space::belief, belief.functor());
  Fact* held = Facts::find(relation, belief);
  // A nested model's desire can have come since the belief did.
  if (held != nullptr && belief.sense() == Sense::belief) remove_rivals(belief);
  (held != nullptr ? *held : add(relation, belief)).detail = 0;
}

void Revision::believe(Term formula) {
  if (is_literal(formula.sense())) return hold(formula);
  for_each_conjunct(formula, [&](Term belief) { believe_part(belief); });
}

void Revision::believe_part(Term belief) {
  bindings_.spend();
  if (solver_.is_of_all_others(belief)) {
    for (const Term each : solver_.for_each_other(belief)) believe_part(each);
    return;
  }
  if (belief.sense() == Sense::desire) return adopt_for(belief);
  if (belief.sense() == Sense::truth) return;
  if (belief.sense() == Sense::uncertainty) return doubt(belief);
  if (belief.sense() != Sense::belief) return hold(normal_belief(bindings_, belief));
  belief.arg(0) == solver_.mind().name ? believe(belief.arg(1)) : believe_of(belief.arg(0), belief.arg(1));
}

void Revision::disbelieve(Term pattern, Term* frame) {
  const Bindings::Scope scope(bindings_);
  pattern = bindings_.resolve(pattern, frame);
  if (!is_literal(pattern.sense())) pattern = normal_belief(bindings_, bindings_.instantiate(pattern, frame));
  for_each_conjunct(pattern, [&](Term part) {
    if (solver_.is_of_all_others(part)) {
      for (const Term each : solver_.for_each_other(part)) disbelieve(each, frame);
      return;
    }
    for_each_match(Space::belief, part, frame, [&](Fact& fact) { remove(fact); });
    if (part.sense() == Sense::belief || part.sense() == Sense::desire) disbelieve_of(part);
  });
}

Term Revision::with_any_value(Term belief) {
  if (belief.kind() != Kind::compound)
    throw RuleError(fmt::format("`set` needs a belief with arguments, not {}", brief(belief)));
  boost::container::small_vector<Term, 6> args(belief.args().begin(), belief.args().end());
  const bool wraps =
      (belief.sense() == Sense::complement || is_modality(belief.sense())) && args.back().kind() == Kind::compound;
  args.back() = wraps ? with_any_value(args.back()) : Term::anonymous();
  return bindings_.make(belief.functor(), {args.data(), args.size()});
}

void Revision::set(Term belief) {
  if (is_literal(belief.sense())) return set_literal(belief);
  for_each_conjunct(normal_belief(bindings_, belief), [&](Term part) {
    if (!solver_.is_of_all_others(part)) return set_literal(part);
    for (const Term each : solver_.for_each_other(part)) set(each);
  });
}

void Revision::set_literal(Term belief) {
  Relation& relation = solver_.mind().facts.relation(Space::belief, belief.functor());
  bool held = false;
  const auto replace = [&](Fact& fact) {
    if (fact.term != belief) return remove(fact);
    held = true;
    fact.detail = 0;
  };
  if (belief.sense() == Sense::plain && belief.arity() > 0 && relation.facts.size <= Relation::small) {
    const std::span key = belief.args().first(belief.arity() - 1);
    for (const Link* link = relation.facts.first; link != nullptr;) {
      Fact& fact = *std::exchange(link, link->next)->fact;
      if (std::equal(key.begin(), key.end(), fact.term.args().begin())) replace(fact);
    }
  } else {
    const Bindings::Scope scope(bindings_);
    for_each_match(Space::belief, with_any_value(belief), nullptr, replace);
  }
  if (held) return;
  if (!is_literal(belief.sense())) return believe(belief);
  add(relation, belief);
}

Lease Revision::lease(Term belief) {
  Relation& relation = solver_.mind().facts.relation(Space::belief, belief.functor());
  Fact* held = Facts::find(relation, belief);
  if (held != nullptr && held->detail == 0) return {belief, 0};
  if (held == nullptr) held = &add(relation, belief);
  ++held->detail;
  return {belief, held->rank};
}

void Revision::release(const Lease& lease) {
  Fact* held = solver_.mind().facts.find(Space::belief, lease.belief);
  if (held == nullptr || held->rank != lease.age || held->detail == 0) return;
  if (--held->detail == 0) remove(*held);
}

void Revision::adopt(Term formula, std::uint64_t origin) {
  Mind& mind = solver_.mind();
  if (formula.sense() > Sense::done) formula = normal_desire(bindings_, formula, mind.rules);
  for (const Link* link = Facts::around(mind.facts.relation(Space::desire, formula.functor()), formula);
       link != nullptr; link = link->next) {
    if (static_cast<const Desire*>(link->fact->owner)->formula == formula) return;
  }
  for_each_conjunct(formula, [&](Term conjunct) {
    if (conjunct.sense() == Sense::done) remove(conjunct);
  });
  Ref<Desire> desire(new Desire(mind, formula, mind.tick()));
  desire->origin = origin;
  if (is_achieved(*desire)) return;
  note(Space::desire, formula, true);
  mind.add_desire(std::move(desire));
}

void Revision::drop(Desire& desire) {
  if (desire.of_model) return remove(*desire.facts.front());
  note(Space::desire, desire.formula, false);
  solver_.mind().remove_desire(desire);
}

void Revision::drop_desires(Term pattern, Term* frame) {
  const Bindings::Scope scope(bindings_);
  pattern = bindings_.resolve(pattern, frame);
  if (pattern.sense() > Sense::done)
    pattern = normal_desire(bindings_, bindings_.instantiate(pattern, frame), solver_.mind().rules);
  boost::container::small_vector<Desire*, 2> matches;
  for_each_match(Space::desire, pattern, frame, [&](const Fact& fact) {
    if (auto* desire = static_cast<Desire*>(fact.owner); desire->facts.front() == &fact) matches.push_back(desire);
  });
  for (Desire* desire : matches) drop(*desire);
}

bool Revision::is_achieved(Desire& desire) {
  if (desire.tree && desire.tree->rules_out(solver_, Derivation::any_steps)) return false;
  desire.tree.reset();
  const std::int64_t work = bindings_.exchange_work(max_work);
  bool achieved = false;
  try {
    achieved = solver_.test(desire);
  } catch (const RuleError& error) {
    if (!std::exchange(desire.faulted, true) && solver_.last_rule != nullptr) {
      faults_.rule_error(solver_.mind(), *solver_.last_rule,
                         RuleError(fmt::format("{}, in testing the desire {}", error.what(), brief(desire.formula))));
    }
  }
  const std::int64_t steps = max_work - bindings_.exchange_work(work);
  if (steps >= Derivation::few_steps && !achieved && !desire.is_dropped() && !desire.of_model) note_cost(desire, steps);
  return achieved;
}

/// A tree is tried each time that the cost has doubled.
void Revision::note_cost(Desire& desire, std::int64_t steps) {
  constexpr std::uint32_t least_cost = 1024;
  constexpr std::int64_t most_cost = std::numeric_limits<std::uint32_t>::max();
  const std::uint32_t before =
      std::exchange(desire.cost, static_cast<std::uint32_t>(std::min(desire.cost + steps, most_cost)));
  if (before < least_cost || std::bit_width(before) == std::bit_width(desire.cost)) return;
  solver_.mind().has_had_desire_trees = true;
  desire.tree = std::make_unique<DesireTree>(desire, solver_.mind().rules.is_classical);
  desire.tree->rules_out(solver_, std::int64_t{4} * desire.cost) ? desire.unwatch() : desire.tree.reset();
}

void Revision::test_unsettled() {
  ThinVector<Ref<Desire>>& unsettled = solver_.mind().unsettled;
  // Dropping one desire can unsettle another, through a knowledge rule.
  for (std::size_t done = 0; done < unsettled.size();) {
    const std::size_t batch = unsettled.size();
    if (batch - done > 1)
      std::ranges::sort(std::span(unsettled).subspan(done), {}, [](const Ref<Desire>& desire) { return desire->age; });
    for (; done < batch; ++done) {
      Desire& desire = *unsettled[done];
      desire.unsettled = false;
      if (!desire.is_dropped() && is_achieved(desire)) drop(desire);
    }
  }
  unsettled.clear();
}

}  // namespace tropism
