// What follows in the model of another agent (Hindriks and van Riemsdijk, Definition 4).
//
// A formula is tested in a *world*: `[]` for the owner's beliefs, or else the list of one goal's conjuncts. The common
// rules apply in both. Each has a second, compiled form whose head is `hidden(Owner, World, Head)`.
// Where there are more than literals, ModelLogic takes over.
#include "engine/mind/model_logic.hpp"
#include "engine/mind/normal_form.hpp"

namespace tropism {

using Op = Goal::Op;

/// Slot 0 is always the owner.
Goal* Solver::stock_in_model(Op op, std::uint32_t formula, std::uint32_t world, const Goal* next) {
  Goal* made = stock(op, formula, next);
  made->b = Term::slot(0, terms_.symbol(Sense::nil));
  made->c = Term::slot(world, terms_.symbol(Sense::nil));
  return made;
}

void Solver::stock_model_bodies(const Goal* solved, const Goal* proceed) {
  const auto slot = [&](std::uint32_t index) { return Term::slot(index, terms_.symbol(Sense::nil)); };
  const auto goal = std::bind_front(&Solver::stock_in_model, this);
  const auto either = [&](const Goal* first, const Goal* second) {
    return stock(Op::either, 0, nullptr, first, second);
  };
  model_.whole = goal(Op::in_model, 2, 1, solved);
  model_.both = goal(Op::in_model, 2, 1, goal(Op::in_model, 3, 1, proceed));
  model_.stored = goal(Op::stored_in_model, 2, 1, proceed);
  model_.derived = either(model_.stored, stock(Op::literal, 3, proceed));
  model_.either = either(model_.stored, either(goal(Op::in_model, 3, 1, proceed), goal(Op::in_model, 4, 1, proceed)));

  // The wanted formula is in slot 1, a goal in 2, its conjuncts in 3, and what finds the goal in 4.
  const Goal* entails = goal(Op::conjuncts, 3, 2, goal(Op::in_model, 1, 3, proceed));
  Goal* by_conjunct = stock(Op::mirror, 0, entails);
  by_conjunct->a = terms_.pattern(goal_part, std::array{slot(0), slot(4), slot(2)});
  by_conjunct->space = Space::goal;
  model_.goal_by_conjunct = by_conjunct;
  model_.any_goal = stock(Op::literal, 4, entails);
  Goal* differs = stock(Op::unequal, 1, proceed);
  differs->b = slot(2);
  model_.desires = either(stock(Op::literal, 3, proceed), goal(Op::entailing_goal, 1, 2, differs));
  model_.each_goal = goal(Op::entailing_goal, 1, 2, solved);
  model_logic = std::make_shared<ModelLogic>(*this, solved, proceed);
}

const Goal* Solver::model_belief(const Goal* goal, Term*& frame, Term belief) {
  const Term believed = bindings_.resolve(belief.arg(1), nullptr);
  if (believed.sense() != Sense::disjunction && mind_->rules.common(believed.functor()) == nullptr &&
      !model_logic->applies(terms_.nil(), believed))
    return literal(goal, frame, belief);
  return in_model(goal, frame, belief.arg(0), terms_.nil(), believed);
}

const Goal* Solver::model_desire(const Goal* goal, Term*& frame, Term desire) {
  const Term owner = bindings_.resolve(desire.arg(0), nullptr);
  if (owner == mind_->name || bindings_.resolve(desire.arg(1), nullptr).is_variable())
    return literal(goal, frame, desire);
  return invoke(goal, frame, model_.desires, {owner, desire.arg(1), {}, desire});
}

const Goal* Solver::in_model(const Goal* goal, Term*& frame, Term owner, Term world, Term formula) {
  switch (formula.sense()) {
    case Sense::truth:
      return goal->next;
    case Sense::conjunction:
      return invoke(goal, frame, model_.both, {owner, world, formula.arg(0), formula.arg(1)});
    default:
      if (model_logic->applies(world, formula)) return model_logic->solve(goal, frame, owner, world, formula);
      return plain_in_model(goal, frame, owner, world, formula);
  }
}

const Goal* Solver::plain_in_model(const Goal* goal, Term*& frame, Term owner, Term world, Term formula) {
  if (formula.sense() == Sense::disjunction)
    return invoke(goal, frame, model_.either, {owner, world, formula, formula.arg(0), formula.arg(1)});
  const Symbol* rules = mind_->rules.common(formula.functor());
  if (rules == nullptr) return invoke(goal, frame, model_.stored, {owner, world, formula});
  return invoke(goal, frame, model_.derived,
                {owner, world, formula, bindings_.make(rules, std::array{owner, world, formula})});
}

const Goal* Solver::entailing_goal(const Goal* goal, Term*& frame, Term owner, Term wanted, Term found) {
  Term first = wanted;
  while (first.sense() == Sense::conjunction) first = bindings_.resolve(first.arg(0), nullptr);
  if (first.is_variable() || first.sense() == Sense::disjunction || first.sense() == Sense::truth ||
      mind_->rules.common(first.functor()) != nullptr || model_logic->is_compound(first)) {
    return invoke(goal, frame, model_.any_goal,
                  {owner, wanted, found, {}, bindings_.make(Sense::desire, {owner, found})});
  }
  return invoke(goal, frame, model_.goal_by_conjunct, {owner, wanted, found, {}, first});
}

/// Those of whom it has a belief or a goal, by their oldest.
Term Solver::modelled_agents() {
  std::vector<Term> owners;
  TermSet seen;
  for (const Sense sense : {Sense::belief, Sense::desire}) {
    const Term any = bindings_.make(sense, {Term::anonymous(), Term::anonymous()});
    for (const Link* link = candidates(Space::belief, any, nullptr); link != nullptr; link = link->next) {
      const Term owner = link->fact->term.arg(0);
      if (owner != mind_->name && seen.insert(owner)) owners.push_back(owner);
    }
  }
  return terms_.list(owners);
}

const Goal* Solver::model_step(const Goal* goal, Term*& frame) {
  const auto given = [&](Term term) { return bindings_.instantiate(term, frame); };
  switch (goal->op) {
    case Op::in_model:
      return in_model(goal, frame, given(goal->b), given(goal->c), given(goal->a));
    case Op::plain_in_model:
      return plain_in_model(goal, frame, given(goal->b), given(goal->c), given(goal->a));
    case Op::by_formulas:
      return model_logic->by_formulas(goal, frame, given(goal->b), given(goal->c), given(goal->a));
    case Op::follows_newly:
      return model_logic->follows_newly(given(goal->b), given(goal->c), given(goal->a), frame[3]) ? goal->next
                                                                                                  : nullptr;
    case Op::entailing_goal:
      return entailing_goal(goal, frame, given(goal->b), given(goal->a), given(goal->c));
    case Op::conjuncts:
      return bindings_.match(goal->a, frame, world_of(given(goal->c))) ? goal->next : nullptr;
    case Op::modelled:
      return given(goal->a).is_variable() ? member(goal, frame, modelled_agents()) : goal->next;
    default:
      if (const Term world = given(goal->c); world != terms_.nil()) return member(goal, frame, world);
      const Term belief = normal_belief(bindings_, bindings_.make(Sense::belief, {given(goal->b), given(goal->a)}));
      return belief.sense() == Sense::belief ? literal(goal, frame, belief) : formula(goal, frame, belief);
  }
}

Term Solver::world_of(Term formula) {
  std::vector<Term> conjuncts;
  for_each_conjunct(formula, [&](Term conjunct) { conjuncts.push_back(conjunct); });
  bindings_.spend(std::ssize(conjuncts));
  return terms_.list(conjuncts);
}

bool Solver::entails(Term owner, Term world, Term formula) {
  const Bindings::Scope scope(bindings_);
  Term* frame = bindings_.frame(3);
  std::ranges::copy(std::array{owner, world, formula}, frame);
  return first(model_.whole, frame);
}

std::vector<Term> Solver::goals_entailing(Term owner, Term formula) {
  const Bindings::Scope scope(bindings_);
  Term* frame = bindings_.frame(3);
  frame[0] = owner;
  frame[1] = formula;
  std::vector<Term> goals;
  all(model_.each_goal, frame, [&] {
    goals.push_back(
        terms_.wrap(terms_.symbol(Sense::desire), {bindings_.settled(frame[0]), bindings_.settled(frame[2])}));
    return true;
  });
  return goals;
}

}  // namespace tropism
