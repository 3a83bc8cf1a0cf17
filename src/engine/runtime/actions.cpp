// A declared action: the choice of its clause, its pauses for steps, its recovery from failure, and its results.
#include <fmt/core.h>

#include <algorithm>

#include "engine/runtime/interpreter.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

/// About what an exception and its event cost.
constexpr std::int64_t cost_of_recovery = 1000;

}  // namespace

/// With a blank for each variable that may be unbound there, and is.
Term Interpreter::act_with_gaps(const Intent& intent, Intention& intention, Term* frame) {
  for (const Gap& gap : intent.gaps) {
    if (gap.is_fresh) frame[gap.slot.slot_index()] = Term{};
  }
  const Bindings::Scope scope(bindings_);
  if (intent.kind == ActKind::await) {
    for (const Gap& gap : intent.gaps) {
      if (Term& cell = frame[gap.slot.slot_index()]; !cell) bindings_.bind(cell, gap.blank);
    }
    return bindings_.build(intent.act, frame);
  }
  boost::container::small_vector<Term, 6> args(intent.act.args().begin(), intent.act.args().end());
  for (const Gap& gap : intent.gaps) {
    if (frame[gap.slot.slot_index()]) continue;
    args[gap.position] = gap.blank;
    intention.results |= 1U << gap.position;
  }
  for (Term& arg : args) arg = bindings_.build(arg, frame);
  return world_.terms.pattern(intent.act.functor(), {args.data(), args.size()});
}

void Interpreter::begin_action(Intention& action) {
  const RuleIndex* clauses = agent_->rules.action(action.act.functor());
  if (clauses == nullptr && send_errand(action)) return;
  RuleIndex::Selection room;
  std::span<const Rule* const> candidates;
  if (clauses != nullptr)
    candidates = action.results == 0 ? clauses->select(agent_->name, action.act, room) : clauses->all();
  for (const Rule* clause : candidates) {
    const Bindings::Scope scope(bindings_);
    Term* frame = nullptr;
    try {
      frame = match_clause(*clause, action);
    } catch (const RuleError& error) {
      world_.recorder.rule_error(*agent_, *clause, error);
      return fail(action, "error", world_.terms.string(error.what()));
    }
    if (frame == nullptr) continue;
    Activation activation{*clause, frame, action.context, 0, &action};
    if (const Ending ending = continue_action(activation); ending != Ending::declined)
      return end_action(activation, ending);
  }
  fail(action, "no_branch", action.act);
}

/// The clause's frame if its head matches in all but the results, or else null. Throws RuleError.
Term* Interpreter::match_clause(const Rule& clause, const Intention& action) {
  Term* frame = bindings_.frame(clause.frame_size);
  bindings_.reset_work();
  if (action.results == 0 && !bindings_.match(clause.head.act, frame, action.act)) return nullptr;
  for (std::uint32_t position = 0; action.results != 0 && position < action.act.arity(); ++position) {
    if (!action.has_result(position) &&
        !bindings_.match(clause.head.act.arg(position), frame, action.act.arg(position)))
      return nullptr;
  }
  return clause.condition == nullptr || world_.solver.first(clause.condition, frame) ? frame : nullptr;
}

Interpreter::Ending Interpreter::continue_action(Activation& activation) {
  const Bindings::Mark mark = bindings_.mark();
  for (bool may_run_out = true;;) {
    const Ending ending = perform(activation);
    if (ending != Ending::failed || activation.action->phase == Intention::Phase::over || !recover(activation))
      return ending;
    bindings_.undo(mark);
    // It may recover once from running out of work, and needs some to do so.
    const std::int64_t work = bindings_.work_left() - cost_of_recovery;
    bindings_.exchange_work(work < 0 && std::exchange(may_run_out, false) ? max_work / 2 : work);
  }
}

/// Moves on to the `else` of the innermost `try` around the effect that has failed, if there is one.
bool Interpreter::recover(Activation& activation) {
  const Rule& rule = activation.rule;
  const std::uint32_t failed = activation.next_effect - 1;
  for (std::uint32_t place = failed; place-- > 0;) {
    const Effect& attempt = rule.effects[place];
    if (attempt.op != Effect::Op::attempt || attempt.target <= failed) continue;
    std::ptrdiff_t loops = rule.effects[failed].op == Effect::Op::each ? 1 : 0;
    if (!activation.pending.empty()) loops += rule.loops_around(failed) - rule.loops_around(place);
    for (; loops > 0; activation.pending.pop_back()) {
      if (activation.pending.back().slot == PendingBinding::end_of_loop) --loops;
    }
    activation.frame[attempt.first] = activation.failure.reason;
    activation.next_effect = attempt.target;
    return true;
  }
  return false;
}

void Interpreter::end_action(Activation& activation, Ending ending) {
  Intention& action = *activation.action;
  if (action.phase == Intention::Phase::over) return;
  if (ending == Ending::paused) {
    if (!action.pause) action.pause = std::make_unique<Pause>();
    action.pause->rule = &activation.rule;
    action.pause->next_effect = activation.next_effect;
    action.pause->frame.assign(activation.frame, activation.frame + activation.rule.frame_size);
    action.pause->pending = std::move(activation.pending);
    return;
  }
  if (ending != Ending::done || action.results == 0) return conclude(action, activation.failure);
  Term done;
  try {
    done = act_with_results(activation.rule, action, activation.frame);
  } catch (const RuleError& error) {
    world_.recorder.rule_error(*agent_, activation.rule, error);
    return fail(action, "error", world_.terms.string(error.what()));
  }
  succeed_as(action, done);
}

Term Interpreter::act_with_results(const Rule& clause, const Intention& action, Term* frame) {
  // A snapshot does not keep the values of the arithmetic in a head.
  if (clause.condition != nullptr) world_.solver.first(clause.condition, frame);
  boost::container::small_vector<Term, 6> args(action.act.args().begin(), action.act.args().end());
  for (std::uint32_t position = 0; position < args.size(); ++position) {
    if (!action.has_result(position)) continue;
    const Term written = clause.head.act.arg(position);
    args[position] = bindings_.try_build(written, frame);
    if (!args[position])
      throw RuleError(fmt::format("the result {} of {} is left unbound", brief(written), brief(action.act)));
  }
  return world_.terms.pattern(action.act.functor(), {args.data(), args.size()});
}

void Interpreter::succeed_as(Intention& action, Term done) {
  if (world_.observer != nullptr && done != action.act) world_.observer->filled_in(*agent_, action, done);
  action.act = done;
  conclude(action);
}

/// A loop and not a recursion, since the end of one step can end a whole chain of actions.
void Interpreter::resume_actions() {
  while (!resumable_.empty()) {
    const Resumable next = std::move(resumable_.front());
    resumable_.pop_front();
    if (next.action->phase == Intention::Phase::over) continue;
    const auto others = std::ssize(resumable_);
    resume(next);
    // What this one has ended goes on before the others.
    std::ranges::rotate(resumable_, resumable_.begin() + others);
    revision_.drop_achieved();
  }
}

void Interpreter::resume(const Resumable& resumable) {
  Intention& action = *resumable.action;
  Pause& pause = *action.pause;
  const Bindings::Scope scope(bindings_);
  Term* frame = bindings_.frame(pause.frame.size());
  std::ranges::copy(pause.frame, frame);
  Activation activation{
      *pause.rule, frame, action.context, 0, &action, pause.next_effect, std::move(pause.pending), resumable.failure};
  const Intent& step = *pause.rule->effects[pause.next_effect - 1].intent;
  if (!step.gaps.empty() && step.kind == ActKind::declared && !resumable.failure.reason) {
    // One variable may stand for two results, which must then agree.
    for (const Gap& gap : step.gaps) {
      const Term result = gap.position < resumable.step.arity() ? resumable.step.arg(gap.position) : gap.blank;
      Term& cell = frame[gap.slot.slot_index()];
      if (cell && cell != result) activation.failure = failure("no_branch", resumable.step);
      cell = result;
    }
  }
  if (activation.failure.reason && !recover(activation)) return conclude(action, activation.failure);
  activation.failure = {};
  end_action(activation, continue_action(activation));
}

}  // namespace tropism
