// Each kind of number that an agent keeps is only ever compared with a few others. It is replaced by its place among
// those.
#include <algorithm>
#include <map>
#include <set>

#include "engine/mind/agenda.hpp"
#include "engine/runtime/part.hpp"

namespace tropism {
namespace {

class Ranks {
 public:
  void add(std::uint64_t value) { values_.insert(std::ranges::upper_bound(values_, value), value); }
  void add_once(std::uint64_t value) {
    if (!std::ranges::binary_search(values_, value)) add(value);
  }
  [[nodiscard]] std::uint64_t up_to(std::uint64_t value) const {
    return static_cast<std::uint64_t>(std::ranges::upper_bound(values_, value) - values_.begin());
  }
  [[nodiscard]] std::uint64_t size() const { return values_.size(); }

 private:
  std::vector<std::uint64_t> values_;
};

template <class Visit>
void for_each_context(const Agent& agent, Visit visit) {
  for (Intention* intention : agent.intentions()) visit(intention->context);
  for (Conversation* conversation : agent.live_conversations()) {
    for (Listener& listener : conversation->listeners) {
      if (listener.nested.rule != nullptr) visit(listener.context);
    }
  }
}

class Canoniser {
 public:
  Canoniser(World& world, Agent& agent, std::span<Instance* const> tied, Detail detail)
      : world_(world),
        agent_(agent),
        tied_(tied),
        detail_(detail),
        live_(agent.live_conversations()),
        intentions_(agent.intentions()) {}

  void run() {
    agent_.clock = 0;
    conversations();
    messages();
    leases();
    percepts();
    std::uint64_t age = 1;
    agent_.for_each_desire([&](Desire& desire) { desire.age = std::exchange(age, age + desire.facts.size()); });
    reach(age);
    intentions();
    timers(detail_.time ? 0 : std::exchange(world_.clock.now, 0));
    for (const Claim* each : world_.arbiter.claims()) {
      Claim& claim = *world_.arbiter.find(*each->conversation);
      if (claim.stage == Claim::Stage::admitted) claim.stage = Claim::Stage::held;
      claim.ahead_initiator = nullptr;
      claim.ahead_number = 0;
    }
  }

 private:
  /// The clock must be past every reading of it.
  void reach(std::uint64_t reading) { agent_.clock = std::max(agent_.clock, reading); }

  /// All that matters is whether a thread moved after a rule began. Crossings are the checker's to find.
  void conversations() {
    Ranks beginnings;
    for_each_context(agent_, [&](const Context& context) { beginnings.add_once(context.began); });
    for_each_known_conversation(agent_, [&](Conversation& conversation) {
      conversation.local_id = 0;
      for (Thread& thread : conversation.threads) {
        thread.sent = thread.read = 0;
        thread.moved = conversation.live && thread.moved > 0 ? 2 * beginnings.up_to(thread.moved - 1) : 0;
      }
    });
    for_each_context(agent_, [&](Context& context) { context.began = (2 * beginnings.up_to(context.began)) - 1; });
    reach(2 * beginnings.size());
    std::uint64_t count = 0;
    for (Conversation* conversation : live_) conversation->local_id = ++count;
    if (!detail_.conversation_count) agent_.conversation_count = count;
  }

  void messages() {
    Ranks ranks;
    for (const Conversation* conversation : live_) {
      for (const Fact* message : conversation->history) ranks.add(message->rank);
    }
    for (const Conversation* conversation : live_) {
      for (Fact* message : conversation->history) message->rank = ranks.up_to(message->rank);
    }
    reach(ranks.size());
    for (Instance* instance : tied_) {
      instance->newest_message = ranks.up_to(instance->newest_message);
      instance->fired_for = ranks.up_to(instance->fired_for);
    }
  }

  /// A conversation needs only one lease on a belief, and none on one that has gone or is held for good.
  void leases() {
    const bool was_expiring = !agent_.expiring.empty();
    for_each_lease_list(agent_, [&](ThinVector<Lease>& leases) {
      std::map<std::uint64_t, Term> leased;
      for (const Lease& lease : leases) {
        const Fact* fact = agent_.facts.find(Space::belief, lease.belief);
        if (fact != nullptr && fact->rank == lease.age && fact->detail > 0) leased[key_of(lease.belief)] = lease.belief;
      }
      leases.clear();
      for (const auto& [key, belief] : leased) leases.push_back({belief, 1});
    });
    // Even a lease on nothing gives the agent a cycle's work.
    if (was_expiring && agent_.expiring.empty()) agent_.expiring.push_back({world_.terms.truth(), 0});
  }

  /// Their order counts only within a predicate.
  void percepts() {
    if (agent_.rules.habitat == nullptr) return;
    std::vector<Fact*> all = agent_.percepts();
    std::ranges::stable_sort(all, {}, [](const Fact* percept) { return percept->term.functor()->hash; });
    std::uint64_t rank = 0;
    for (Fact* percept : all) percept->rank = ++rank;
    reach(rank);
  }

  void intentions() {
    std::map<std::uint64_t, std::uint64_t> ids;
    for (Intention* intention : intentions_) {
      const std::uint64_t id = ids.size() + 1;
      ids[std::exchange(intention->id, id)] = id;
    }
    for (Conversation* conversation : live_) {
      for (Listener& listener : conversation->listeners)
        listener.intention = ids.contains(listener.intention) ? ids[listener.intention] : 0;
    }
    reach(ids.size());
  }

  void timers(std::int64_t passed) {
    std::vector<Timer*> all;
    for (const Intention* intention : intentions_) all.push_back(intention->timer.get());
    for (const Conversation* conversation : live_) {
      for (const Thread& thread : conversation->threads) all.push_back(thread.timer.get());
    }
    std::erase(all, nullptr);
    for (Timer* timer : all)
      timer->deadline = !timer->is_linked() ? 0 : (detail_.deadlines ? timer->deadline - passed : 1);
    std::ranges::sort(all, {}, [](const Timer* timer) { return std::pair(timer->deadline, timer->serial); });
    std::map<std::uint64_t, std::uint64_t> serials;
    for (Timer* timer : all) {
      const std::uint64_t serial = serials.size() + 1;
      serials[std::exchange(timer->serial, serial)] = serial;
    }
    Mailbox read;
    while (std::unique_ptr<Mail> notice = agent_.mailbox.pop()) read.push(std::move(notice));
    while (std::unique_ptr<Mail> notice = read.pop()) {
      notice->serial = serials.contains(notice->serial) ? serials[notice->serial] : 0;
      agent_.mailbox.push(std::move(notice));
    }
  }

  World& world_;
  Agent& agent_;
  std::span<Instance* const> tied_;
  Detail detail_;
  std::vector<Conversation*> live_;
  std::vector<Intention*> intentions_;
};

}  // namespace

void for_each_known_conversation(const Agent& agent, const std::function<void(Conversation&)>& visit) {
  std::set<const Conversation*> seen;
  const auto once = [&](Conversation& conversation) {
    if (seen.insert(&conversation).second) visit(conversation);
  };
  for (Conversation* conversation : agent.live_conversations()) once(*conversation);
  for (const Intention* intention : agent.intentions()) {
    if (intention->conversation) once(*intention->conversation);
  }
  for_each_context(agent, [&](const Context& context) { context.for_each(once); });
}

void canonicalise(World& world, Agent& agent, std::span<Instance* const> tied, Detail detail) {
  Canoniser(world, agent, tied, detail).run();
}

}  // namespace tropism
