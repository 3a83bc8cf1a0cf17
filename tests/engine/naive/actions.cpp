// Declared actions: the choice of a clause, going on after a step, and results.
#include <algorithm>

#include "semantics.hpp"

namespace naive {
namespace {

void succeed(Agent& agent, const IntentionPtr& action) {
  Terms args = action->act.args();
  for (const std::size_t place : action->results)
    args[place] = action->rest.front().bindings.evaluate(action->head[place]);
  if (!std::ranges::all_of(args, &Term::ground)) {
    record_error(agent);
    return finish(agent, action, error_reason());
  }
  if (!args.empty()) action->act = compound(action->act.name(), args);
  finish(agent, action, std::nullopt);
}

void go_on(Agent& agent, const IntentionPtr& action, Reason reason) {
  while (!reason || recover(action->rest, *reason)) {
    reason.reset();
    const Progress progress = carry_out(agent, action->rest, {.context = action->context, .action = action}, reason);
    if (progress == Progress::waiting || action->over) return drop_satisfied_desires(agent);
    if (progress == Progress::finished) return succeed(agent, action);
  }
  finish(agent, action, reason);
}

std::optional<Bindings> match_clause(const Rule& clause, const Intention& action) {
  if (!clause.head.same_functor(action.act)) return std::nullopt;
  std::optional<Bindings> bindings = Bindings();
  for (std::size_t place = 0; bindings && place < action.act.args().size(); ++place) {
    if (std::ranges::count(action.results, place) == 0)
      bindings = bindings->unify(clause.head[place], action.act[place]);
  }
  return bindings;
}

bool declines(const Agent& agent, const Term& body, const Bindings& bindings) {
  return (body.is("->", 2) || body.is("|", 2)) && std::ranges::all_of(operands("|", body), [&](const Term& branch) {
           return solve(agent, branch[0], bindings).empty();
         });
}

}  // namespace

void start_action(Agent& agent, const IntentionPtr& action) {
  for (const Rule& clause : agent.rules.actions) {
    const auto bindings = match_clause(clause, *action);
    if (!bindings || declines(agent, clause.body, *bindings)) continue;
    action->head = clause.head;
    action->rest = {block(clause.body, *bindings)};
    return go_on(agent, action, std::nullopt);
  }
  if (!send_errand(agent, action)) finish(agent, action, compound("no_branch", {action->act}));
}

void go_on_after(Agent& agent, const Intention& step, const Reason& reason) {
  const IntentionPtr action = step.step_of;
  if (!action || action->over) return;
  Bindings& bindings = action->rest.back().bindings;
  if (!reason && !step.results.empty()) bindings = bindings.unify(step.asked, step.act).value_or(bindings);
  go_on(agent, action, reason);
}

}  // namespace naive
