// The action level at run time: conversations begin, their threads move, and they are forgotten.
// Every message passes the reply function in `send`, and again in `receive`.
#pragma once

#include "engine/runtime/world.hpp"

namespace tropism {

/// A thread that has just moved. No conversation means that nothing did.
struct Move {
  Conversation* conversation = nullptr;
  Thread* thread = nullptr;
  /// The state that it left.
  Term from;

  explicit operator bool() const { return conversation != nullptr; }
};

/// Calls `visit` on a single receiver, or on each of a list.
template <class Visit>
void for_each_receiver(Term receivers, Visit visit) {
  if (receivers.sense() != Sense::cons && receivers.sense() != Sense::nil) return visit(receivers);
  for (; receivers.sense() == Sense::cons; receivers = receivers.arg(1)) visit(receivers.arg(0));
}

class Conversations {
 public:
  explicit Conversations(World& world) : world_(world) {}

  /// The conversation that an act continues, if any.
  static Conversation* continued(const Context& context, Term performative, Term receivers, const Protocol* named);
  /// The one with an outside party that an opening would have continued, had it not ended for want of a protocol.
  [[nodiscard]] const Conversation* answered(const Intention& opening, Term receiver) const;
  Ref<Conversation> open(Agent& agent, const Protocol& protocol, Term receivers, Ref<Pursuit> pursuit);
  /// The one that `@ C` means. If it is not live, it is only a name.
  static Ref<Conversation> named(Agent& agent, Term name);

  /// Sends the act to one of its receivers, or records why not.
  Move send(Agent& agent, const Intention& intention, Term receiver);
  Move receive(Agent& agent, const Mail& message);
  Move time_out(Agent& agent, const Mail& notice);
  /// On a real clock the two sides' deadlines differ a little. A message that fits only after this one brings it on.
  Move time_out_early(Agent& agent, const Mail& message);
  /// For a message that was read only after its own deadline.
  Move time_out_at_once(Agent& agent, const Mail& message);
  Move break_off(Agent& agent, const Mail& notice);
  /// Breaks a thread from this side, and tells the peer.
  void abort(Agent& agent, Conversation& conversation, Thread& thread);
  /// Records a message that cannot be read, and breaks its sender's thread.
  void turn_away(EventKind kind, const Mail& message, std::string_view reason);

  /// Whether an act of an exclusive conversation has to wait for it to begin. If so, it is parked until then.
  bool holds_back(Agent& agent, Intention& intention);
  void send_admission(const Conversation& conversation);
  void begin_admitted(Agent& agent, const Mail& notice);

  /// Gives up the threads of an opening that will not be sent.
  void withdraw(Agent& agent, Conversation& conversation);
  /// Returns whether there was anything to forget.
  bool forget_ended(Agent& agent) { return (agent.ended != nullptr || !agent.expiring.empty()) && forget_now(agent); }
  /// Breaks the unended threads of an agent that stops.
  void leave_all(Agent& agent);

  /// Makes a conversation live.
  void enter(Agent& agent, Conversation& conversation);

 private:
  void move(Agent& agent, Conversation& conversation, Thread& thread, Standing to);
  void set_timer(Agent& agent, Conversation& conversation, Thread& thread, std::int64_t delay);
  /// The message has just moved the thread.
  void heed_deadline(Agent& agent, Conversation& conversation, Thread& thread, const Mail& message);
  [[nodiscard]] Postscript postscript_of(const Agent& agent, const Intention& intention, Term receiver) const;
  Move expire(Agent& agent, Conversation& conversation, Thread& thread);
  void note_ended(Agent& agent, Conversation& conversation);
  Move interrupt(EventKind kind, Agent& agent, Conversation& conversation, Thread& thread, Standing to);
  Move refuse(EventKind kind, Agent& agent, const Intention& intention, Term receiver, std::string_view reason);
  Move receive_opening(Agent& agent, const Mail& message);
  Move accept(Agent& agent, Conversation& conversation, Thread& thread, const Mail& message, Standing to);
  void send_notice(Mail::Kind kind, Term receiver, Agent& initiator, std::uint64_t number, std::uint32_t thread,
                   const Protocol* protocol = nullptr);
  /// All the agent's threads of an exclusive conversation have ended.
  void close(Agent& agent, Conversation& conversation);
  bool forget_now(Agent& agent);
  void forget(Agent& agent, Conversation& conversation);

  World& world_;
};

}  // namespace tropism
