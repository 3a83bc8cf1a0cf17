// One agent's side of a conversation.
#pragma once

#include <algorithm>
#include <optional>

#include "engine/mind/revision.hpp"
#include "engine/runtime/context.hpp"
#include "engine/runtime/listener_index.hpp"
#include "engine/runtime/timers.hpp"
#include "record/conversation_id.hpp"

namespace tropism {

struct Thread {
  Thread(Term its_peer, std::uint32_t its_number, Standing start)
      : peer(its_peer), standing(start), number(its_number) {}

  Term peer;
  Agent* peer_agent = nullptr;  // null until it is known to exist
  Standing standing;
  /// The agent's clock when the peer or a timeout last moved it.
  std::uint64_t moved = 0;
  std::uint32_t sent = 0;
  std::uint32_t read = 0;
  /// Its place among the initiator's threads.
  std::uint32_t number;
  /// Messages have crossed or time has run out, so the two sides may differ through nobody's fault.
  bool overtaken = false;
  /// Its opening was refused at the sender, so it never began.
  bool absent = false;
  bool unreported = false;
  bool reported = false;
  std::unique_ptr<Timer> timer;
  Fact* mirror = nullptr;

  [[nodiscard]] bool has_ended() const { return absent || standing.state->ended; }
  [[nodiscard]] bool has_turn(Role role) const { return !absent && standing.state->gives_turn(role); }
};

/// A nested `[Agent, Act]` with the bindings it keeps.
struct Nested {
  const Rule* rule = nullptr;  // null once it has run or been dropped
  ThinVector<Term> frame;
};

/// A nested rule that waits for an event of a conversation.
struct Listener {
  Nested nested;
  Context context;
  std::uint64_t intention = 0;
};

struct ConversationFields {
  Role role = Role::initiator;
  bool live = false;
  /// Some thread has ended in success.
  bool succeeded = false;
  std::uint32_t unended = 0;
  const Protocol* protocol = nullptr;
  /// Null if all that is known is a name, of a conversation that is not live.
  Agent* initiator = nullptr;
  /// Pitt's pair (I, J): the initiator's number for it, and this agent's.
  std::uint64_t number = 0;
  std::uint64_t local_id = 0;
  std::uint64_t key = 0;
  /// The atom `initiator:I`, once a rule has asked for it.
  Term name;
  Ref<Pursuit> pursuit;
  /// The action's step that opened it.
  Intention* step = nullptr;
  Conversation* next_ended = nullptr;
  Fact* mirror = nullptr;
  /// Lets a walk over the state come to it only once.
  std::uint64_t visit = 0;
  ThinVector<Thread> threads;
  /// Only with several threads.
  std::unique_ptr<KeyMap<std::uint32_t>> by_peer;
  ThinVector<Listener> listeners;
  /// Only while there are many.
  std::unique_ptr<ListenerIndex> listener_index;
  ThinVector<Lease> leases;
  /// Its messages, if the agent's rules ask for them.
  ThinVector<Fact*> history;
};

struct Conversation : Counted<Conversation>, ConversationFields {
  static constexpr std::uint32_t no_thread = ~0U;

  Conversation(const Protocol& its_protocol, Role its_role) {
    role = its_role;
    protocol = &its_protocol;
  }

  [[nodiscard]] std::uint32_t thread_with(Term peer) const {
    if (threads.size() == 1) return threads[0].peer == peer ? 0 : no_thread;
    if (!by_peer) return no_thread;
    const std::uint32_t* found =
        by_peer->find(key_of(peer), [&](std::uint32_t index) { return threads[index].peer == peer; });
    return found == nullptr ? no_thread : *found;
  }

  Thread& add_thread(Term peer) {
    const auto index = static_cast<std::uint32_t>(threads.size());
    if (index == 1) (by_peer = std::make_unique<KeyMap<std::uint32_t>>())->insert(key_of(threads[0].peer), 0);
    if (index >= 1) by_peer->insert(key_of(peer), index);
    ++unended;
    return threads.emplace_back(peer, index, protocol->start());
  }

  /// The index here of the initiator's thread `number`.
  [[nodiscard]] std::uint32_t local_thread(std::uint32_t thread_number) const {
    return role == Role::initiator ? thread_number : 0;
  }
};

}  // namespace tropism
