// Finds and runs the tropisms, and then the nested rules, on an event.
#include <algorithm>

#include "engine/runtime/interpreter.hpp"

namespace tropism {

void Interpreter::process_message(const Move& move, Occasion occasion, Term performative, Term content) {
  show_mind();
  if (is_heard(*move.conversation, occasion, performative)) {
    const bool received = occasion == Occasion::received;
    const Term peer = move.thread->peer;
    react(*move.conversation, occasion,
          {received ? peer : agent_->name, performative, received ? agent_->name : peer, content, move.conversation});
  } else {
    revision_.drop_achieved();
  }
  if (move.thread->has_ended()) process_ending(move);
}

void Interpreter::process_ending(const Move& move) {
  show_mind();
  if (!is_heard(*move.conversation, Occasion::ended, ended_)) return;
  const Standing standing = move.thread->standing;
  const Term outcome =
      world_.terms.wrap(standing.state->outcome == Outcome::success ? success_ : failure_, {standing.term});
  react(*move.conversation, Occasion::ended, {move.thread->peer, ended_, agent_->name, outcome, move.conversation});
}

void Interpreter::react(Conversation& conversation, Occasion occasion, const Stimulus& stimulus) {
  if (const RuleIndex* tropisms = agent_->rules.tropisms(occasion, stimulus.act.functor())) {
    RuleIndex::Selection room;
    for (const Rule* rule : tropisms->select(stimulus.agent, stimulus.content, room)) {
      const Bindings::Scope scope(bindings_);
      Term* frame = match_head(*rule, stimulus);
      if (frame == nullptr) continue;
      const Context context{&conversation, nullptr, joined(conversation.pursuit, speaker_pursuit_), agent_->clock};
      Activation activation{*rule, frame, context, conversation.key};
      perform(activation);
      show_mind();
    }
  }
  if (!conversation.listeners.empty()) tell_listeners(conversation, stimulus);
  revision_.drop_achieved();
}

/// Listeners join only when an act is sent, so none is added meanwhile.
void Interpreter::tell_listeners(Conversation& conversation, const Stimulus& stimulus) {
  constexpr std::size_t few = 16;
  ThinVector<Listener>& listeners = conversation.listeners;
  std::unique_ptr<ListenerIndex>& index = conversation.listener_index;
  if (listeners.size() <= few) {
    for (Listener& listener : listeners) tell(listener, conversation, stimulus);
  } else {
    if (!index) index = std::make_unique<ListenerIndex>();
    for (const std::uint32_t place :
         index->find(bindings_, listeners, stimulus.act, {stimulus.agent, stimulus.receiver, stimulus.content}))
      index->spent += tell(listeners[place], conversation, stimulus) ? 1 : 0;
    if (2 * index->spent < listeners.size()) return;
    index.reset();
  }
  listeners.erase_if([](const Listener& listener) { return listener.nested.rule == nullptr; });
}

bool Interpreter::tell(Listener& listener, Conversation& conversation, const Stimulus& stimulus) {
  const Rule* rule = listener.nested.rule;
  const Bindings::Scope scope(bindings_);
  Term* frame =
      rule == nullptr || rule->head.act != stimulus.act ? nullptr : match_head(*rule, stimulus, listener.nested.frame);
  if (frame == nullptr) return false;
  listener.nested.rule = nullptr;
  Context context = std::exchange(listener.context, {}).inside(conversation);
  context.pursuit = joined(joined(context.pursuit, conversation.pursuit.get()), speaker_pursuit_);
  Activation activation{*rule, frame, context, conversation.key};
  perform(activation);
  show_mind();
  return true;
}

bool Interpreter::react_to_action(Intention& intention) {
  const Stimulus stimulus{agent_->name, intention.act, {}, {}, intention.home(), intention.reason};
  bool took_branch = false;
  const auto run = [&](const Rule& rule, const Context& context, std::span<const Term> kept) {
    const Bindings::Scope scope(bindings_);
    Term* frame = !stimulus.reason || rule.tests_failure ? match_head(rule, stimulus, kept) : nullptr;
    if (frame == nullptr) return;
    Activation activation{rule, frame, context};
    perform(activation);
    show_mind();
    took_branch = took_branch || activation.took_branch;
  };
  show_mind();
  if (const RuleIndex* tropisms = agent_->rules.tropisms(Occasion::acted, intention.act.functor())) {
    Context context = intention.context;
    RuleIndex::Selection room;
    for (const Rule* rule : tropisms->select(agent_->name, intention.act, room)) {
      context.began = agent_->clock;
      run(*rule, context, {});
    }
  }
  for (const Nested& nested : intention.nested) {
    if (nested.rule->kind == RuleKind::nested) run(*nested.rule, intention.context, nested.frame);
  }
  return took_branch;
}

/// The rule's frame if its head matches, or else null. `kept` are the bindings of a nested rule.
Term* Interpreter::match_head(const Rule& rule, const Stimulus& stimulus, std::span<const Term> kept) {
  const Head& head = rule.head;
  Term* frame = bindings_.frame(rule.frame_size);
  for (std::size_t slot = 0; slot < kept.size(); ++slot) frame[slot] = kept[slot];
  const auto match = [&](Term pattern, Term value)
                         __attribute__((always_inline)) { return bindings_.match(pattern, frame, value); };
  bindings_.reset_work();
  try {
    if (!match(head.agent, stimulus.agent)) return nullptr;
    if (head.is_message) {
      if (!match(head.protocol, stimulus.conversation->protocol->name) || !match(head.receiver, stimulus.receiver) ||
          !match(head.content, stimulus.content))
        return nullptr;
    } else if (!match(head.act, stimulus.act)) {
      return nullptr;
    } else if (head.outcome) {
      match(head.outcome_act, stimulus.act);
      match(head.outcome, Term::small(stimulus.reason ? 0 : 1));
      if (rule.reason && stimulus.reason) match(rule.reason, stimulus.reason);
    }
    if (head.conversation &&
        (stimulus.conversation == nullptr || !match(head.conversation, world_.mirrors.name(*stimulus.conversation))))
      return nullptr;
    return rule.condition == nullptr || world_.solver.first(rule.condition, frame) ? frame : nullptr;
  } catch (const RuleError& error) {
    world_.recorder.rule_error(*agent_, rule, error);
    return nullptr;
  }
}

}  // namespace tropism
