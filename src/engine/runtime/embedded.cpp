// The inputs from a program that embeds the run: changes to minds, and the results of bound actions.
#include <fmt/core.h>

#include "engine/runtime/interpreter.hpp"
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

}  // namespace

/// It is a cycle of its own.
template <class Work>
void Interpreter::tell(Agent& agent, const Intention* action, Work work) {
  attend(agent);
  if (world_.observer != nullptr) {
    world_.observer->cycle_began(agent);
    world_.observer->told(agent, action);
  }
  bindings_.reset_work();
  work();
  settle();
  world_.wake(agent);
  if (world_.observer != nullptr) world_.observer->cycle_ended(agent);
}

Receipt Interpreter::take(const input::Change& input) {
  const Addressed read = read_addressed(world_, input.agent, input.formula);
  if (!read.fault.empty()) return {.status = Receipt::Status::malformed, .reason = read.fault};
  if (auto refusal = refuse_mindless(read.agent, input.agent)) return std::move(*refusal);
  tell(*read.agent, nullptr, [&] {
    try {
      revise(input.kind, read.content);
    } catch (const RuleError& error) {
      world_.recorder.note(EventKind::error, read.agent->label,
                           fmt::format("in a change from the embedding program: {}", error.what()));
    }
  });
  return {};
}

Receipt Interpreter::take(const input::Result& input) {
  const Addressed read = read_addressed(world_, input.agent, input.thrown.empty() ? input.beliefs : std::string_view());
  const Ref<Intention> action = read.agent != nullptr ? world_.callouts.claim(*read.agent, input) : nullptr;
  if (auto refusal = refuse_mindless(read.agent, input.agent)) return std::move(*refusal);
  tell(*read.agent, action.get(), [&] {
    std::string fault = read.fault.empty() ? input.thrown : read.fault;
    try {
      for (const Term belief : elements_of(read.content)) revise(input::Change::Kind::believe, belief);
    } catch (const RuleError& error) {
      fault = error.what();
    }
    if (!fault.empty())
      world_.recorder.note(EventKind::error, read.agent->label,
                           fmt::format("in the bound action {}: {}", input.act, fault));
    if (action) conclude(*action, input.succeeded && fault.empty());
  });
  return {};
}

void Interpreter::revise(input::Change::Kind kind, Term formula) {
  using enum input::Change::Kind;
  if (formula.is_number() || formula.kind() == Kind::string || formula.sense() == Sense::cons ||
      formula.sense() == Sense::nil)
    throw RuleError(fmt::format("{} is no belief or desire", brief(formula)));
  const Bindings::Scope scope(bindings_);
  switch (kind) {
    case believe:
      return revision_.believe(formula);
    case set:
      return revision_.set(formula);
    case forget:
      return revision_.disbelieve(world_.solver.open_blanks(formula), nullptr);
    case desire:
      return revision_.adopt(formula, 0);
    case drop:
      return revision_.drop_desires(world_.solver.open_blanks(formula), nullptr);
  }
}

Intention& Interpreter::select() try { return world_.callouts.select(*agent_); } catch (const RuleError& error) {
  world_.recorder.note(EventKind::error, agent_->label, fmt::format("in select: {}", error.what()));
  return agent_->queue.front();
}

}  // namespace tropism
