#include "engine/mind/model_logic.hpp"

#include <ranges>

namespace tropism {

using Op = Goal::Op;

ModelLogic::ModelLogic(Solver& solver, const Goal* solved, const Goal* proceed)
    : solver_(solver),
      bindings_(solver.bindings()),
      terms_(bindings_.terms()),
      symbols_{terms_.symbol("mention", 3), terms_.symbol("candidate", 2)} {
  const auto slot = [&](std::uint32_t index) { return Term::slot(index, terms_.symbol(Sense::nil)); };
  // The owner, the world and the formula are in slots 0 to 2.
  const auto step = [&](Op op, const Goal* next, std::uint32_t formula = 2) {
    return solver.stock_in_model(op, formula, 1, next);
  };
  const auto either = [&](const Goal* first, const Goal* second) {
    return solver.stock(Op::either, 0, nullptr, first, second);
  };
  bodies_.plainly = step(Op::plain_in_model, solved);
  bodies_.as_stored = step(Op::stored_in_model, solved);
  bodies_.both_ways = either(step(Op::plain_in_model, proceed), step(Op::by_formulas, proceed));
  bodies_.stored_or_unfolded = either(step(Op::stored_in_model, proceed),
                                      step(Op::in_model, solver.stock(Op::negation, 0, proceed, bodies_.as_stored), 3));

  // A lead goes in slot 3. It is one of the formula's literals, in slot 4, and of a goal's, in slot 5.
  const auto lead_among = [&](std::uint32_t list, const Goal* next) {
    Goal* made = solver.stock(Op::member, 3, next);
    made->b = slot(list);
    return made;
  };
  const Goal* test = step(Op::follows_newly, proceed);
  Goal* candidate = solver.stock(Op::mirror, 0, test);
  candidate->a = terms_.pattern(symbols_.candidate, std::array{slot(0), slot(3)});
  candidate->space = Space::formula;
  bodies_.by_candidates = lead_among(4, candidate);
  bodies_.by_goal = lead_among(4, lead_among(5, test));
  bodies_.by_owners = solver.stock(Op::modelled, 0, test);
}

bool ModelLogic::has_formulas(Term goal) {
  while (goal != terms_.nil() && !is_compound_formula(goal.arg(0))) goal = goal.arg(1);
  return goal != terms_.nil();
}

/// The same, with its outer `not`, `->` or `~` taken one step inwards. `~true` has no such form.
Term ModelLogic::unfolded(Term formula) {
  if (formula.sense() == Sense::negation) return denial(formula.arg(0));
  if (formula.sense() == Sense::implication)
    return bindings_.make(Sense::disjunction, {denial(formula.arg(0)), formula.arg(1)});
  if (formula.sense() != Sense::complement) return formula;
  const Term denied = resolved(formula.arg(0));
  switch (denied.sense()) {
    case Sense::negation:
      return resolved(denied.arg(0));
    case Sense::conjunction:
      return bindings_.make(Sense::disjunction, {denial(denied.arg(0)), denial(denied.arg(1))});
    case Sense::disjunction:
      return bindings_.make(Sense::conjunction, {denial(denied.arg(0)), denial(denied.arg(1))});
    case Sense::implication:
      return bindings_.make(Sense::conjunction, {denied.arg(0), denial(denied.arg(1))});
    default:
      return formula;
  }
}

/// As `for_each_literal`, for a formula with variables. False if one of them stands for a whole part.
bool ModelLogic::collect_literals(Term formula, std::vector<Term>& literals) {
  for (std::vector pending{formula}; !pending.empty();) {
    bindings_.spend();
    const Term part = resolved(pending.back());
    pending.pop_back();
    const Term core = part.sense() == Sense::complement ? resolved(part.arg(0)) : part;
    if (core.is_variable()) return false;
    if (part.sense() == Sense::conjunction || part.sense() == Sense::disjunction) {
      pending.insert(pending.end(), {part.arg(1), part.arg(0)});
    } else if (const Term simpler = unfolded(part); simpler != part) {
      pending.push_back(simpler);
    } else if (core.sense() != Sense::truth) {
      literals.push_back(part);
    }
  }
  return true;
}

Term ModelLogic::list_of(std::span<const Term> terms) {
  Term list = terms_.nil();
  for (const Term term : std::views::reverse(terms)) list = bindings_.make(Sense::cons, {term, list});
  return list;
}

std::vector<Term> ModelLogic::literals_in_formulas(Term world) {
  std::vector<Term> literals;
  TermSet seen;
  for (; world != terms_.nil(); world = world.arg(1)) {
    if (!is_compound_formula(world.arg(0))) continue;
    for_each_literal({world.arg(0)}, [&](Signed literal) {
      bindings_.spend();
      if (const Term term = term_of(terms_, literal); seen.insert(term)) literals.push_back(term);
    });
  }
  return literals;
}

bool ModelLogic::is_candidate(Term owner, Term world, Term literal) {
  if (world != terms_.nil()) return std::ranges::count(literals_in_formulas(world), literal) > 0;
  return stored(Space::formula, terms_.wrap(symbols_.candidate, {owner, literal})) != nullptr;
}

bool ModelLogic::holds(const Goal* body, Term owner, Term world, Term formula) {
  const Bindings::Scope scope(bindings_);
  Term* frame = bindings_.frame(3);
  std::ranges::copy(std::array{owner, world, formula}, frame);
  return solver_.first(body, frame);
}

const Goal* ModelLogic::solve(const Goal* goal, Term*& frame, Term owner, Term world, Term formula) {
  if (world == terms_.nil()) index();
  const Term ground = bindings_.try_build(formula, nullptr);
  const Term name = bindings_.try_build(owner, nullptr);
  if (ground && name && (ignores_rules || is_compound_formula(ground))) {
    const bool is_so =
        (!ignores_rules && holds(bodies_.as_stored, name, world, ground)) || follows(name, world, ground);
    return is_so ? goal->next : nullptr;
  }
  // `B(r, If -> Then)` asks what is stored, as `B(r, P)` does.
  if (std::vector<Term> literals; !ground && !collect_literals(formula, literals))
    return solver_.plain_in_model(goal, frame, owner, world, formula);
  const Term simpler = unfolded(formula);
  return solver_.invoke(goal, frame, simpler == formula ? bodies_.both_ways : bodies_.stored_or_unfolded,
                        {owner, world, formula, simpler});
}

const Goal* ModelLogic::by_formulas(const Goal* goal, Term*& frame, Term owner, Term world, Term formula) {
  const Term ground = bindings_.try_build(formula, nullptr);
  if (const Term name = bindings_.try_build(owner, nullptr); ground && name)
    return follows_newly(name, world, ground, ground) ? goal->next : nullptr;
  std::vector<Term> literals;
  collect_literals(ground ? ground : formula, literals);
  if (ground) {
    // With an atom on both sides, as in `p | ~p`, it can follow from a model that has no formula.
    TermSet seen;
    std::erase_if(literals, [&](Term literal) { return !seen.insert(literal); });
    if (std::ranges::any_of(literals, [&](Term literal) { return seen.has(terms_.complement(literal)); }))
      return solver_.invoke(goal, frame, bodies_.by_owners, {owner, world, formula, terms_.nil()});
  }
  if (world == terms_.nil())
    return solver_.invoke(goal, frame, bodies_.by_candidates, {owner, world, formula, {}, list_of(literals)});
  return solver_.invoke(goal, frame, bodies_.by_goal,
                        {owner, world, formula, {}, list_of(literals), list_of(literals_in_formulas(world))});
}

bool ModelLogic::follows_newly(Term owner, Term world, Term formula, Term lead) {
  owner = bindings_.try_build(owner, nullptr);
  formula = bindings_.try_build(formula, nullptr);
  if (!owner || !formula) return false;
  if (lead != terms_.nil()) {
    // Only the first of several leads counts, so that an instance is found once.
    Term first;
    for_each_literal({formula}, [&](Signed literal) {
      if (!first && is_candidate(owner, world, term_of(terms_, literal))) first = term_of(terms_, literal);
    });
    if (!first || first != bindings_.try_build(lead, nullptr)) return false;
  }
  return !holds(bodies_.plainly, owner, world, formula) && follows(owner, world, formula);
}

}  // namespace tropism
