// Which conversation an act belongs to, and how long a conversation lives.
#include <algorithm>

#include "semantics.hpp"

namespace naive {
namespace {

bool continues(const Acl& acl, const Term& act, Conversation& conversation) {
  bool all_ended = true;
  for (const Term& receiver : receivers(act)) {
    const Thread* thread = find_thread(conversation, receiver);
    if (thread == nullptr) return false;
    all_ended = all_ended && ended(acl, conversation, *thread);
  }
  if (act.args().size() == 3 && (act[2] != conversation.protocol || only_opens(acl, act[2], act.name()))) return false;
  return !(all_ended && conversation.protocol.is("no_protocol", 0));
}

}  // namespace

Terms receivers(const Term& act) {
  if (!act[0].is_list()) return {act[0]};
  Terms distinct;
  for (const Term& receiver : act[0].args()) {
    if (std::ranges::find(distinct, receiver) == distinct.end()) distinct.push_back(receiver);
  }
  return distinct;
}

Conversation* find_conversation(Agent& agent, const Term& name) {
  const auto found = std::ranges::find(agent.conversations, name, &Conversation::name);
  return found == agent.conversations.end() ? nullptr : &*found;
}

Thread* find_thread(Conversation& conversation, const Term& peer) {
  const auto found = std::ranges::find(conversation.threads, peer, &Thread::peer);
  return found == conversation.threads.end() ? nullptr : &*found;
}

Conversation* choose_conversation(const Acl& acl, const Term& act, const Context& context) {
  for (Conversation* conversation : context.reacts_to) {
    if (continues(acl, act, *conversation)) return conversation;
  }
  return nullptr;
}

Conversation& open_conversation(Agent& agent, const Term& act, const Context& context) {
  Conversation& conversation = agent.conversations.emplace_back();
  conversation.name = atom(show(agent.name) + ":" + std::to_string(agent.conversations.size()));
  conversation.initiator = agent.name;
  conversation.protocol = act.args().size() == 3 ? act[2] : atom("no_protocol");
  conversation.pursuits = context.pursuits;
  for (const Term& receiver : receivers(act)) conversation.threads.push_back({.peer = receiver, .our_turn = true});
  return conversation;
}

bool forget_ended_conversations(Agent& agent) {
  bool forgot = false;
  for (Conversation& conversation : agent.conversations) {
    if (conversation.live && ended(agent.world->acl, conversation)) {
      conversation.live = false;
      forgot = true;
    }
  }
  const auto expired = std::erase_if(agent.beliefs, [](const Belief& belief) {
    return !belief.lasts_for.empty() && std::ranges::none_of(belief.lasts_for, &Conversation::live);
  });
  if (!forgot && expired == 0) return false;
  drop_satisfied_desires(agent);
  return true;
}

}  // namespace naive
