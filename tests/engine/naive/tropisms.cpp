// What follows an act: every tropism that matches, then the nested rules that wait for it.
#include <algorithm>

#include "semantics.hpp"

namespace naive {
namespace {

/// A `failed(A)` in a nested rule is about that rule's own action.
bool tests_failure(const Term& effects) {
  return effects.is("failed", 1) || (!effects.is("(after)", 3) && std::ranges::any_of(effects.args(), tests_failure));
}

std::optional<Bindings> match(const Rule& rule, const Bindings& bindings, const Happening& happening) {
  const bool speech = happening.conversation != nullptr;
  if (speech && rule.head[1].is_variable()) return std::nullopt;
  if (happening.reason && !tests_failure(rule.body)) return std::nullopt;
  const Term head = bindings.evaluate(rule.head);
  const auto matched = bindings.unify(head[0], happening.agent);
  if (!matched) return std::nullopt;
  return match_act(*matched, head[1], happening.act, speech, happening.conversation);
}

Term body_for(const Rule& rule, const Happening& happening) {
  return happening.reason ? with_reason(rule.body, *happening.reason) : rule.body;
}

void run_tropisms(Agent& agent, const Happening& happening, Context context) {
  for (const Rule& rule : agent.rules.tropisms) {
    if (const auto bindings = match(rule, {}, happening)) {
      context.began = stamp(agent);
      run_rule(agent, body_for(rule, happening), *bindings, {context, &happening});
    }
  }
}

/// Returns the rules that go on waiting.
std::vector<Nested> run_nested(Agent& agent, const Happening& happening, const std::vector<Nested>& waiting,
                               const std::set<Stamp>& pursuits = {}) {
  std::vector<Nested> unmatched;
  for (const Nested& nested : waiting) {
    if (nested.owner && nested.owner->dropped) continue;
    const auto bindings = match(nested.rule, nested.bindings, happening);
    if (!bindings) {
      unmatched.push_back(nested);
      continue;
    }
    Context context = nested.context;
    if (happening.conversation != nullptr) {
      context.reacts_to.insert(context.reacts_to.begin(), happening.conversation);
      context.pursuits.insert(pursuits.begin(), pursuits.end());
    }
    run_rule(agent, body_for(nested.rule, happening), *bindings, {context, &happening});
  }
  return unmatched;
}

}  // namespace

void react_to_message(Agent& agent, const Happening& happening, const std::set<Stamp>& pursuits) {
  Conversation& conversation = *happening.conversation;
  Context context{{&conversation}, conversation.pursuits};
  context.pursuits.insert(pursuits.begin(), pursuits.end());
  run_tropisms(agent, happening, context);
  conversation.listeners = run_nested(agent, happening, conversation.listeners, context.pursuits);
  drop_satisfied_desires(agent);
}

void react_to_action(Agent& agent, const Intention& intention, const Reason& reason) {
  const Happening happening{agent.name, intention.act, nullptr, reason};
  run_tropisms(agent, happening, intention.context);
  run_nested(agent, happening, intention.nested);
  drop_satisfied_desires(agent);
}

}  // namespace naive
