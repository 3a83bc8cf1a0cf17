// What the arbiter's decisions mean for conversations and their acts: holding, admitting and closing.
#include <algorithm>

#include "engine/runtime/conversations.hpp"

namespace tropism {
namespace {

/// The queue stays in order of age, as a snapshot would rebuild it.
void requeue(Agent& agent, const std::vector<Ref<Intention>>& parked) {
  auto place = agent.queue.begin();
  for (const Ref<Intention>& intention : parked) {
    if (intention->phase != Intention::Phase::held) continue;
    while (place != agent.queue.end() && place->id < intention->id) ++place;
    intention->unlink();
    intention->phase = Intention::Phase::queued;
    agent.queue.insert(place, *intention);
  }
}

/// It may have been freed from a conversation whose end, or even beginning, it has yet to read.
bool may_lag(const Agent& agent) { return agent.exclusive_sides > 0 || !agent.mailbox.empty(); }

}  // namespace

bool Conversations::holds_back(Agent& agent, Intention& intention) {
  Conversation& conversation = *intention.conversation;
  if (conversation.role != Role::initiator || !conversation.live) return false;
  Claim* claim = world_.arbiter.find(conversation);
  if (claim == nullptr) {
    if (!intention.opens) return false;
    claim = &world_.site->enter(conversation);
    world_.site->admit(*claim, may_lag(agent));
    if (claim->stage == Claim::Stage::ongoing) return false;
    for (Thread& thread : conversation.threads) world_.recorder.moved(agent, conversation, thread);
    claim->was_parked = true;
  }
  if (claim->stage == Claim::Stage::ongoing) return false;
  intention.phase = Intention::Phase::held;
  claim->parked.emplace_back(&intention);
  if (world_.observer != nullptr) world_.observer->held(agent, intention, *claim);
  return true;
}

/// It goes as mail, so that it is read after the close that made way for it.
void Conversations::send_admission(const Conversation& conversation) {
  send_notice(Mail::Kind::admitted, conversation.initiator->name, *conversation.initiator, conversation.number, 0);
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the world
void Conversations::begin_admitted(Agent& agent, const Mail& notice) {
  const Conversation* conversation = agent.conversation(notice.conversation());
  Claim* claim = conversation == nullptr ? nullptr : world_.arbiter.find(*conversation);
  if (claim == nullptr) return;
  claim->stage = Claim::Stage::ongoing;
  requeue(agent, std::exchange(claim->parked, {}));
}

void Conversations::close(Agent& agent, Conversation& conversation) {
  if (conversation.role != Role::initiator) {
    --agent.exclusive_sides;
    return;
  }
  Claim* claim = world_.arbiter.find(conversation);
  if (claim == nullptr) return;
  // A participant whose side the close did not end, after a crossing or a timeout, must not stay in it.
  for (const Thread& thread : conversation.threads) {
    if (!thread.absent)
      send_notice(Mail::Kind::broken, thread.peer, agent, conversation.number, thread.number, conversation.protocol);
  }
  requeue(agent, claim->parked);
  world_.site->release(*claim);
}

}  // namespace tropism
