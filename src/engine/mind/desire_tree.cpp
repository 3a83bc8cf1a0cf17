#include "engine/mind/desire_tree.hpp"

namespace tropism {

DesireTree::DesireTree(Desire& desire, bool is_classical) : desire_(desire) {
  rule_.condition = goals_for(desire.formula, &add(Goal::Op::solved, nullptr), is_classical);
}

Goal& DesireTree::add(Goal::Op op, const Goal* next) {
  Goal& goal = goals_.emplace_back();
  goal.op = op;
  goal.next = next;
  return goal;
}

/// They try all that `Solver::holds` would.
const Goal* DesireTree::goals_for(Term formula, const Goal* next, bool is_classical) {
  const auto unless = [&](Term part) {
    Goal& negation = add(Goal::Op::negation, next);
    negation.inner = goals_for(part, &goals_.front(), is_classical);
    return &negation;
  };
  const Sense sense = formula.sense();
  if (sense == Sense::negation) return unless(formula.arg(0));
  if (sense == Sense::conjunction)
    return goals_for(formula.arg(0), goals_for(formula.arg(1), next, is_classical), is_classical);
  if (sense == Sense::disjunction || (sense == Sense::implication && is_classical)) {
    Goal& choice = add(Goal::Op::either, nullptr);
    choice.inner = sense == Sense::disjunction ? goals_for(formula.arg(0), next, is_classical) : unless(formula.arg(0));
    choice.other = goals_for(formula.arg(1), next, is_classical);
    return &choice;
  }
  Goal& belief = add(Goal::Op::formula, next);
  belief.a = formula;
  return &belief;
}

void DesireTree::note_spoilt(const Derivation& /*derivation*/) {
  if (!is_busy_) desire_.unsettle();
}

bool DesireTree::rules_out(Solver& solver, std::int64_t allowance) {
  // A desire may be tested in the middle of a rule.
  const Bindings::Interlude interlude(solver.bindings());
  is_busy_ = true;
  const std::uint64_t unwatched = solver.unwatched_reads;
  const bool is_mended = derivation_.mend(solver, *this, allowance) && solver.unwatched_reads == unwatched;
  is_busy_ = derivation_.listed = false;
  return is_mended && !derivation_.faulted && !derivation_.in_one_piece && !instance_.holds();
}

}  // namespace tropism
