#include "engine/runtime/mirrors.hpp"

#include "engine/runtime/ledger.hpp"

namespace tropism {

Mirrors::Mirrors(Terms& terms)
    : terms_(terms),
      state_(terms.symbol("state", 3)),
      conversation_(terms.symbol("conversation", 3)),
      done_(terms.symbol("DONE", 3)) {}

Term Mirrors::make_name(Conversation& conversation) {
  return conversation.name = terms_.atom(conversation_label(conversation));
}

Term Mirrors::act(const Intention& intention) {
  if (intention.kind != ActKind::speech) return intention.act;
  return terms_.wrap(terms_.symbol(intention.act.text(), 3),
                     {intention.receivers, intention.content, intention.conversation->protocol->name});
}

void Mirrors::show(Agent& agent, Conversation& conversation) {
  const Term fact =
      terms_.wrap(conversation_, {name(conversation), conversation.initiator->name, conversation.protocol->name});
  conversation.mirror = &agent.facts.add(Space::conversation, fact, conversation.local_id);
}

void Mirrors::show(Agent& agent, Conversation& conversation, Thread& thread) {
  constexpr unsigned thread_bits = 24;
  hide(agent, thread.mirror);
  if (thread.absent) return;
  const Term fact = terms_.wrap(state_, {name(conversation), thread.peer, thread.standing.term});
  thread.mirror = &agent.facts.add(Space::state, fact, (conversation.local_id << thread_bits) | thread.number);
}

void Mirrors::show(Agent& agent, Intention& intention) {
  Conversation* home = intention.home();
  const Term fact = terms_.wrap(terms_.symbol(Sense::in_conversation),
                                {act(intention), home == nullptr ? terms_.nil() : name(*home)});
  intention.mirror = &agent.facts.add(Space::intention, fact, intention.id);
  intention.mirror->owner = &intention;
}

void Mirrors::show_message(Agent& agent, Conversation& conversation, Term sender, Term performative, Term receiver,
                           Term content) {
  const Term act = terms_.wrap(terms_.symbol(performative.text(), 3), {receiver, content, conversation.protocol->name});
  show_message(agent, conversation, terms_.wrap(done_, {sender, act, name(conversation)}), agent.tick());
}

void Mirrors::show_message(Agent& agent, Conversation& conversation, Term fact, std::uint64_t age) {
  conversation.history.push_back(&agent.facts.add(Space::done, fact, age));
  conversation.history.back()->detail = conversation.key;
}

void Mirrors::extend(Agent& agent, Spaces spaces) {
  const auto is_new = [&](Space space) { return spaces.has(space) && !agent.mirrored.has(space); };
  if (is_new(Space::intention)) {
    for (Intention* intention : agent.intentions()) show(agent, *intention);
  }
  if (is_new(Space::conversation) || is_new(Space::state)) {
    for (Conversation* conversation : agent.live_conversations()) {
      if (is_new(Space::conversation)) show(agent, *conversation);
      if (!is_new(Space::state)) continue;
      for (Thread& thread : conversation->threads) show(agent, *conversation, thread);
    }
  }
  if (is_new(Space::commitment)) ledger->add_reader(agent);
  agent.mirrored.add(spaces);
}

}  // namespace tropism
