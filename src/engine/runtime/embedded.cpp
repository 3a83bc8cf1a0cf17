// The inputs from a program that embeds the run: changes to minds, and the results of bound actions.
#include <fmt/core.h>

#include "engine/runtime/interpreter.hpp"
#include "language/compile/read_term.hpp"
#include "language/term/functions.hpp"
#include "language/term/print.hpp"

namespace tropism {

Receipt Interpreter::take_from_embedder(const Input& input) {
  const bool is_result = input.kind == Input::Kind::succeed || input.kind == Input::Kind::fail;
  Agent* agent = nullptr;
  Term content = world_.terms.nil();
  std::string fault = input.is_text ? input.content : "";
  try {
    agent = world_.find(read_term(world_.terms, input.agent));
    if (agent != nullptr && !input.is_text && !input.content.empty())
      content = read_term(world_.terms, input.content, agent->name);
  } catch (const InputError& error) {
    fault = fmt::format("a term cannot be read: {}", error.what());
    if (!is_result) return {.status = Receipt::Status::malformed, .reason = fault};
  }
  if (agent == nullptr) return {.status = Receipt::Status::unknown, .reason = "there is no agent " + input.agent};
  const Ref<Intention> action = is_result ? world_.callouts.claim(*agent, input) : nullptr;
  if (agent->is_external || agent->stopped) {
    return {.status = Receipt::Status::unknown,
            .reason = agent->label + (agent->stopped ? " has stopped" : " is external, so its mind is not here")};
  }

  attend(*agent);
  if (world_.observer != nullptr) {
    world_.observer->cycle_began(*agent);
    world_.observer->told(*agent, action.get());
  }
  try {
    bindings_.reset_work();
    revise(input.kind, content);
  } catch (const RuleError& error) {
    fault = error.what();
  }
  if (!fault.empty()) {
    world_.recorder.note(EventKind::error, agent->label,
                         is_result ? fmt::format("in the bound action {}: {}", input.envelope, fault)
                                   : fmt::format("in a change from the embedding program: {}", fault));
  }
  if (action) conclude(*action, input.kind == Input::Kind::succeed && fault.empty());
  settle();
  world_.wake(*agent);
  if (world_.observer != nullptr) world_.observer->cycle_ended(*agent);
  return {};
}

void Interpreter::revise(Input::Kind kind, Term content) {
  const auto formula = [](Term term) {
    if (term.is_number() || term.kind() == Kind::string || term.sense() == Sense::cons || term.sense() == Sense::nil)
      throw RuleError(fmt::format("{} is no belief or desire", brief(term)));
    return term;
  };
  const Bindings::Scope scope(bindings_);
  switch (kind) {
    case Input::Kind::believe:
      return revision_.believe(formula(content));
    case Input::Kind::set:
      return revision_.set(formula(content));
    case Input::Kind::forget:
      return revision_.disbelieve(world_.solver.open_blanks(formula(content)), nullptr);
    case Input::Kind::desire:
      return revision_.adopt(formula(content), 0);
    case Input::Kind::drop:
      return revision_.drop_desires(world_.solver.open_blanks(formula(content)), nullptr);
    default:
      for (const Term belief : elements_of(content)) revision_.believe(formula(belief));
  }
}

Intention& Interpreter::select() try { return world_.callouts.select(*agent_); } catch (const RuleError& error) {
  world_.recorder.note(EventKind::error, agent_->label, fmt::format("in select: {}", error.what()));
  return agent_->queue.front();
}

}  // namespace tropism
