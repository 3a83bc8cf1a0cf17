#include "engine/runtime/part.hpp"

#include <algorithm>

namespace tropism {
namespace {

void clear_desires(Agent& agent) {
  while (const Link* link = agent.facts.all(Space::desire))
    agent.remove_desire(*static_cast<Desire*>(link->fact->owner));
  for (Fact* goal : agent.goals_of_others()) {
    auto* desire = static_cast<Desire*>(std::exchange(goal->owner, nullptr));
    if (desire == nullptr) continue;
    // Its first fact is a belief, and stays.
    desire->facts.erase(desire->facts.begin());
    agent.remove_desire(*desire);
  }
  agent.unsettled.clear();
}

}  // namespace

void for_each_lease_list(Agent& agent, const std::function<void(ThinVector<Lease>&)>& visit) {
  visit(agent.expiring);
  for (Conversation* conversation : agent.live_conversations()) visit(conversation->leases);
}

std::vector<Timer*> pending_timers(const Agent& agent) {
  std::vector<Timer*> timers;
  for (const Intention& intention : agent.running) timers.push_back(intention.timer.get());
  agent.conversations.for_each([&](const Conversation* conversation) {
    for (const Thread& thread : conversation->threads) timers.push_back(thread.timer.get());
  });
  std::erase_if(timers, [](const Timer* timer) { return timer == nullptr || !timer->is_linked(); });
  std::ranges::sort(timers, {}, &Timer::serial);
  return timers;
}

void clear_part(World& world, Agent& agent) {
  for (const Claim* claim : world.arbiter.claims()) {
    if (claim->conversation->initiator == &agent) world.arbiter.release(*world.arbiter.find(*claim->conversation));
  }
  while (agent.mailbox.pop()) {
  }
  for_each_lease_list(agent, [&](ThinVector<Lease>& leases) {
    for (const Lease& lease : leases) {
      if (Fact* fact = agent.facts.find(Space::belief, lease.belief)) fact->detail = 0;
    }
    leases.clear();
  });
  agent.discard_intentions_and_conversations();
  clear_desires(agent);
  agent.facts.for_each_relation([&](const Relation& relation) {
    const bool is_mirror = relation.space >= Space::intention && relation.space <= Space::conversation;
    if (!is_mirror && relation.space != Space::percept) return;
    while (relation.facts.first != nullptr) agent.facts.remove(*relation.facts.first->fact);
  });
  agent.faulted_percepts.clear();
  agent.has_work = agent.stopping = false;
}

}  // namespace tropism
