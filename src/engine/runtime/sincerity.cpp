#include "engine/runtime/sincerity.hpp"

#include <fmt/core.h>

#include "engine/runtime/conversations.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

bool is_about(World& world, const Head& head, Term* frame, const Intention& intention, Term receiver) {
  Bindings& bindings = world.bindings;
  Conversation& conversation = *intention.conversation;
  return bindings.match(head.receiver, frame, receiver) && bindings.match(head.content, frame, intention.content) &&
         bindings.match(head.protocol, frame, conversation.protocol->name) &&
         (!head.conversation || bindings.match(head.conversation, frame, world.mirrors.name(conversation)));
}

std::optional<std::string> test(World& world, Agent& sender, const Precondition& precondition, Term* frame) {
  if (!world.solver.first(precondition.rule->condition, frame)) return precondition.demand;
  for (const Term known : precondition.known) {
    if (const Term formula = world.bindings.build(known, frame); !world.site->knows(sender, formula))
      return fmt::format("{}, but {} is not so", precondition.demand, brief(formula));
  }
  return std::nullopt;
}

bool holds_lately(World& world, Agent& sender, const Intention& intention, Term receiver) try {
  for (const Precondition& precondition : sender.rules.preconditions) {
    if (precondition.rule->head.act != intention.act) continue;
    const Bindings::Scope scope(world.bindings);
    Term* frame = world.bindings.frame(precondition.rule->frame_size);
    if (is_about(world, precondition.rule->head, frame, intention, receiver))
      return precondition.holds_lately && !test(world, sender, precondition, frame);
  }
  return false;
} catch (const RuleError&) {
  return false;  // The test at the sending reports it.
}

}  // namespace

bool is_feasible_already(World& world, Agent& sender, const Intention& intention) {
  const std::int64_t work = world.bindings.exchange_work(max_work);
  bool holds = true;
  for_each_receiver(intention.receivers,
                    [&](Term receiver) { holds = holds && holds_lately(world, sender, intention, receiver); });
  world.bindings.exchange_work(work);
  return holds;
}

std::optional<std::string> insincerity(World& world, Agent& sender, const Intention& intention, Term receiver) {
  if (intention.was_feasible) return std::nullopt;
  for (const Precondition& precondition : sender.rules.preconditions) {
    const Rule& rule = *precondition.rule;
    if (rule.head.act != intention.act) continue;
    const Bindings::Scope scope(world.bindings);
    Term* frame = world.bindings.frame(rule.frame_size);
    world.bindings.reset_work();
    try {
      if (is_about(world, rule.head, frame, intention, receiver)) return test(world, sender, precondition, frame);
    } catch (const RuleError& error) {
      world.recorder.rule_error(sender, rule, error);
      return precondition.demand;
    }
  }
  return std::nullopt;
}

}  // namespace tropism
