// The inputs from a program that embeds the run: changes to minds, and the results of bound actions.
#include <fmt/core.h>

#include "engine/runtime/inputs.hpp"
#include "language/compile/read_term.hpp"
#include "language/term/functions.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

/// The agent that an input is for, and its term.
struct Addressed {
  Agent* agent = nullptr;
  Term content;
  /// Why one of them cannot be read.
  std::string fault{};
};

Addressed read_addressed(World& world, std::string_view agent, std::string_view content) {
  Addressed read{.content = world.terms.nil()};
  try {
    read.agent = world.find(read_term(world.terms, agent));
    if (read.agent != nullptr && !content.empty()) read.content = read_term(world.terms, content, read.agent->name);
  } catch (const InputError& error) {
    read.fault = fmt::format("a term cannot be read: {}", error.what());
  }
  return read;
}

std::optional<Receipt> refuse_mindless(const Agent* agent, const std::string& name) {
  if (agent == nullptr) return Receipt{.status = Receipt::Status::unknown, .reason = "there is no agent " + name};
  if (!agent->is_external && !agent->stopped) return std::nullopt;
  return Receipt{.status = Receipt::Status::unknown,
                 .reason = agent->label + (agent->stopped ? " has stopped" : " is external, so its mind is not here")};
}

void revise(World& world, input::Change::Kind kind, Term formula) {
  using enum input::Change::Kind;
  if (formula.is_number() || formula.kind() == Kind::string || formula.sense() == Sense::cons ||
      formula.sense() == Sense::nil)
    throw RuleError(fmt::format("{} is no belief or desire", brief(formula)));
  const Bindings::Scope scope(world.bindings);
  switch (kind) {
    case believe:
      return world.revision.believe(formula);
    case set:
      return world.revision.set(formula);
    case forget:
      return world.revision.disbelieve(world.solver.open_blanks(formula), nullptr);
    case desire:
      return world.revision.adopt(formula, 0);
    case drop:
      return world.revision.drop_desires(world.solver.open_blanks(formula), nullptr);
  }
}

/// The action, with the values that `given` has for its results. Throws RuleError if one is missing.
Term with_results(Terms& terms, const Intention& action, Term given) {
  std::vector<Term> args(action.act.args().begin(), action.act.args().end());
  for (std::uint32_t position = 0; position < args.size(); ++position) {
    if (!action.has_result(position)) continue;
    if (!given || given.functor() != action.act.functor() || given.arg(position) == args[position])
      throw RuleError(fmt::format("the result {} is left unbound", brief(args[position])));
    args[position] = given.arg(position);
  }
  return terms.pattern(action.act.functor(), args);
}

template <class Work>
void tell(Interpreter& interpreter, Agent& agent, const Intention* action, Work work) {
  World& world = interpreter.world();
  interpreter.interpose(agent, [&] {
    if (world.observer != nullptr) world.observer->told(agent, action);
    world.bindings.reset_work();
    work();
  });
}

}  // namespace

Receipt take(Interpreter& interpreter, const input::Change& input) {
  World& world = interpreter.world();
  const Addressed read = read_addressed(world, input.agent, input.formula);
  if (!read.fault.empty()) return {.status = Receipt::Status::malformed, .reason = read.fault};
  if (auto refusal = refuse_mindless(read.agent, input.agent)) return std::move(*refusal);
  tell(interpreter, *read.agent, nullptr, [&] {
    try {
      revise(world, input.kind, read.content);
    } catch (const RuleError& error) {
      world.recorder.note(EventKind::error, read.agent->label,
                          fmt::format("in a change from the embedding program: {}", error.what()));
    }
  });
  return {};
}

Receipt take(Interpreter& interpreter, const input::Result& input) {
  World& world = interpreter.world();
  const Addressed read = read_addressed(world, input.agent, input.thrown.empty() ? input.beliefs : std::string_view());
  const Ref<Intention> action = read.agent != nullptr ? world.callouts.claim(*read.agent, input) : nullptr;
  if (auto refusal = refuse_mindless(read.agent, input.agent)) return std::move(*refusal);
  tell(interpreter, *read.agent, action.get(), [&] {
    std::string fault = read.fault.empty() ? input.thrown : read.fault;
    Term outcome;
    try {
      if (fault.empty() && !input.outcome.empty()) outcome = read_term(world.terms, input.outcome, read.agent->name);
      if (fault.empty() && action && input.succeeded) outcome = with_results(world.terms, *action, outcome);
      for (const Term belief : elements_of(read.content)) revise(world, input::Change::Kind::believe, belief);
    } catch (const RuleError& error) {
      fault = error.what();
    } catch (const InputError& error) {
      fault = fmt::format("a term cannot be read: {}", error.what());
    }
    if (!fault.empty())
      world.recorder.note(EventKind::error, read.agent->label,
                          fmt::format("in the bound action {}: {}", input.act, fault));
    if (!action) return;
    if (fault.empty() && input.succeeded) return interpreter.succeed_as(*action, outcome);
    if (fault.empty() && outcome) return interpreter.conclude(*action, {.reason = outcome});
    interpreter.fail(*action, "error", world.terms.string(fault.empty() ? "the bound action failed" : fault));
  });
  return {};
}

}  // namespace tropism
