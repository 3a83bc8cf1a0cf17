#include "tools/verify/debts.hpp"

#include <fmt/core.h>

#include "language/protocol/reply.hpp"
#include "language/term/print.hpp"

namespace tropism::verify {

bool OpenDebt::is_renewed(std::uint64_t began) const {
  const bool has_spoken = thread->sent > 0;
  const bool has_heard = thread->moved > began;
  const State& state = *thread->standing.state;
  // A reminder pays nothing. But where the debtor can only chat, any message keeps the thread alive.
  const bool can_answer = std::ranges::any_of(
      state.arcs, [&](const Arc& arc) { return arc.role == debt.debtor && !arc.is_way_out && arc.next != &state; });
  if (!can_answer) return has_spoken || has_heard;
  return debt.debtor == conversation->role ? has_spoken : has_heard;
}

std::string OpenDebt::text(const Agent& agent) const {
  const std::string_view protocol = conversation->protocol->name.text();
  if (thread->standing.state == conversation->protocol->start().state)
    return fmt::format("{}'s {} with {} is held for ever", agent.label, protocol, brief(thread->peer));
  const bool is_own = debt.debtor == conversation->role;
  return fmt::format("{} owes {} a reply in {} ({}): {}", is_own ? agent.label : brief(thread->peer),
                     is_own ? brief(thread->peer) : agent.label, protocol, brief(thread->standing.term),
                     allowed_replies(*thread->standing.state, debt.debtor));
}

std::vector<OpenDebt> debts_of(const Agent& agent, const World& world) {
  std::vector<OpenDebt> debts;
  for (const Conversation* conversation : agent.live_conversations()) {
    for (const Thread& thread : conversation->threads) {
      if (thread.has_ended() || thread.standing.state->outcome != Outcome::none) continue;
      const Agent* peer = world.find(thread.peer);
      if ((agent.is_external && thread.has_turn(conversation->role)) ||
          (peer != nullptr && peer->is_external && thread.has_turn(other(conversation->role))))
        continue;
      // Where both may speak, as when the initiator may cancel, it is the participant that owes.
      const Role debtor = thread.has_turn(Role::participant) ? Role::participant : Role::initiator;
      const Name name(conversation->initiator->index, conversation->number);
      debts.push_back({{name, thread.number, debtor}, conversation, &thread});
    }
  }
  return debts;
}

}  // namespace tropism::verify
