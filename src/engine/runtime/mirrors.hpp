// Conversations, messages and intentions as facts, so that conditions can match them and triggers can wait on them.
// An agent whose rules never ask pays nothing.
#pragma once

#include "engine/runtime/agent.hpp"

namespace tropism {

class Ledger;

class Mirrors {
 public:
  explicit Mirrors(Terms& terms);

  /// The conversation's public name, as an atom.
  Term name(Conversation& conversation) { return conversation.name ? conversation.name : make_name(conversation); }
  /// An own action, or a speech act with its protocol.
  Term act(const Intention& intention);

  void show(Agent& agent, Conversation& conversation);
  void show(Agent& agent, Conversation& conversation, Thread& thread);
  void show(Agent& agent, Intention& intention);
  void show_message(Agent& agent, Conversation& conversation, Term sender, Term performative, Term receiver,
                    Term content);
  static void show_message(Agent& agent, Conversation& conversation, Term fact, std::uint64_t age);
  static void hide(Agent& agent, Fact*& mirror) {
    if (mirror != nullptr) agent.facts.remove(*std::exchange(mirror, nullptr));
  }

  /// Starts to mirror more spaces, for a rule that runs for the first time, or a question from outside.
  void extend(Agent& agent, Spaces spaces);

  /// Null unless the system uses commitments.
  std::shared_ptr<Ledger> ledger;

 private:
  Term make_name(Conversation& conversation);

  Terms& terms_;
  const Symbol* state_;
  const Symbol* conversation_;
  const Symbol* done_;
};

}  // namespace tropism
