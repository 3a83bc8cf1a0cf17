// Outside parties. Each has an agent with no rules that stands in for it, and keeps its side of every thread. So its
// messages pass the same two checks as any other.
#include <fmt/format.h>

#include <algorithm>

#include "engine/runtime/inputs.hpp"
#include "language/compile/read_term.hpp"
#include "language/protocol/reply.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

/// A party that opens conversations faster than they end would fill the memory.
constexpr std::uint32_t most_open_conversations = 100'000;

struct Refusal {
  Receipt::Status status;
  std::string reason;
};

[[noreturn]] void refuse(Receipt::Status status, std::string reason) {
  throw Refusal{status, std::move(reason)};  // NOLINT(*-exception-baseclass): it never leaves this file
}

Term field(Terms& terms, const Agent& party, std::string_view name, std::string_view text) try {
  return read_term(terms, text, party.name);
} catch (const InputError& error) {
  refuse(Receipt::Status::malformed,
         fmt::format("\"{}\" is no term: {}{}", name, error.what(),
                     name == "content" ? "; for a plain string, send \"text\" in its place" : ""));
}

Ref<Conversation> conversation_of(Terms& terms, Agent& party, const auto& input) {
  if (input.conversation.empty()) return nullptr;
  try {
    Ref<Conversation> conversation = Conversations::named(party, terms.atom(input.conversation));
    if (conversation->live || input.knows_conversation) return conversation;
  } catch (const RuleError&) {  // NOLINT(bugprone-empty-catch): it is refused below
  }
  refuse(Receipt::Status::unknown, fmt::format("{} has no part in a conversation {}", party.label, input.conversation));
}

const Protocol* protocol_of(Terms& terms, const Agent& party, const input::Say& input) {
  if (input.protocol.empty()) return nullptr;
  const Language& language = *party.rules.language;
  if (const Protocol* protocol = language.protocol(terms.atom(input.protocol))) return protocol;
  std::vector<std::string_view> known;
  for (const Protocol* protocol : language.protocols) known.push_back(protocol->name.text());
  refuse(Receipt::Status::malformed,
         fmt::format("{} speaks no protocol {}; it has {}", party.label, input.protocol, fmt::join(known, ", ")));
}

/// The party answers what it has seen, and the peer may have moved on meanwhile, as by a cancel.
bool may_have_crossed(const Conversation& conversation, const Thread& thread, Term performative) {
  const auto leads_here = [&](const Arc& arc) {
    return arc.role != conversation.role && arc.next == thread.standing.state;
  };
  const auto is_the_act = [&](const Arc& arc) {
    return arc.role == conversation.role && arc.performative == performative;
  };
  const bool is_allowed = std::ranges::any_of(thread.standing.state->arcs, is_the_act);
  return !is_allowed &&
         (thread.overtaken || std::ranges::any_of(conversation.protocol->states, [&](const State& state) {
            return std::ranges::any_of(state.arcs, leads_here) && std::ranges::any_of(state.arcs, is_the_act);
          }));
}

/// For a message that names no conversation: the oldest in which the party may speak.
const Conversation* awaiting_conversation(const Agent& party) {
  constexpr std::uint32_t most_searched = 1000;
  if (party.conversations.size() > most_searched) return nullptr;
  for (const Conversation* conversation : party.live_conversations()) {
    if (!allowed_acts(*conversation, {}).empty()) return conversation;
  }
  return nullptr;
}

/// Changes nothing unless it succeeds.
void read_act(Interpreter& interpreter, Agent& party, const input::Say& input, Intention& intention) {
  World& world = interpreter.world();
  Terms& terms = world.terms;
  const Term allother = terms.atom("allother");
  intention.conversation = conversation_of(terms, party, input);
  intention.protocol = protocol_of(terms, party, input);
  if (!input.fault.empty()) refuse(Receipt::Status::malformed, input.fault);
  if (party.stopped) refuse(Receipt::Status::unknown, party.label + " has left");
  intention.act = terms.atom(input.performative);
  intention.content = input.is_text ? terms.string(input.content) : field(terms, party, "content", input.content);
  intention.receivers = input.receiver.empty() ? allother : field(terms, party, "receiver", input.receiver);
  if (const Conversation* conversation = intention.conversation.get()) {
    if (intention.receivers != allother) return;
    if (conversation->threads.size() == 1) intention.receivers = conversation->threads[0].peer;
    // One that is over has no peers left to name.
    if (!conversation->live) intention.receivers = terms.atom("nobody");
    return;
  }

  if (input.receiver.empty())
    refuse(Receipt::Status::malformed, R"(give a "conversation" to continue, or a "receiver" to open one)");
  const Term receivers = intention.receivers == allother
                             ? terms.list(world.agents.audience(party, intention.act, intention.protocol))
                             : intention.receivers;
  if (receivers == terms.nil()) refuse(Receipt::Status::unknown, "there is no receiver");
  for_each_receiver(receivers, [&](Term receiver) {
    if (world.find(receiver) == nullptr) refuse(Receipt::Status::unknown, "there is no agent " + brief(receiver));
  });
  if (party.conversations.size() >= most_open_conversations) {
    refuse(Receipt::Status::busy,
           fmt::format("{} has {} conversations open, which is the limit", party.label, most_open_conversations));
  }
  intention.opens = true;
  intention.conversation = interpreter.conversations().open(
      party, intention.protocol != nullptr ? *intention.protocol : party.rules.language->no_protocol(), receivers,
      nullptr);
}

Receipt say(Interpreter& interpreter, Agent& party, const input::Say& input) {
  World& world = interpreter.world();
  Ref<Intention> intention(new Intention(ActKind::speech, {}));
  try {
    read_act(interpreter, party, input, *intention);
  } catch (Refusal& refusal) {
    Receipt receipt{.status = refusal.status, .reason = std::move(refusal.reason)};
    const Conversation* meant = intention->conversation.get();
    if (meant == nullptr && !input.conversation.empty()) return receipt;
    if (meant == nullptr && intention->protocol != nullptr) {
      receipt.allowed = acts_of(*intention->protocol->start().state, Role::initiator);
    } else if (meant = meant != nullptr ? meant : awaiting_conversation(party); meant != nullptr) {
      receipt.conversation = conversation_label(*meant);
      receipt.allowed = allowed_acts(*meant, {});
    }
    return receipt;
  }

  const Conversation& conversation = *intention->conversation;
  const std::uint32_t thread = conversation.thread_with(intention->receivers);
  const bool crossed = thread != Conversation::no_thread && !intention->opens &&
                       (input.crossed || may_have_crossed(conversation, conversation.threads[thread], intention->act));
  intention->context.began = crossed ? 0 : party.clock;
  intention->id = party.tick();
  if (world.observer != nullptr) {
    world.observer->cycle_began(party);
    world.observer->said(party, *intention);
    world.observer->changed(party, Space::intention, world.mirrors.act(*intention), true);
  }
  Receipt receipt{.status = Receipt::Status::held, .conversation = conversation_label(conversation)};
  world.recorder.hearing = {&input, &receipt};
  interpreter.enlist(party, intention);
  interpreter.serve(party);
  world.recorder.hearing = {};
  if (world.observer != nullptr) world.observer->cycle_ended(party);
  return receipt;
}

void give_up_delivery(Interpreter& interpreter, Agent& party, const input::Undelivered& input) try {
  World& world = interpreter.world();
  const Ref<Conversation> conversation = conversation_of(world.terms, party, input);
  if (!conversation || !conversation->live) return;
  for (Thread& thread : conversation->threads) {
    if (input.peer.empty() || to_string(thread.peer) == input.peer)
      interpreter.conversations().abort(party, *conversation, thread);
  }
  interpreter.serve(party);
} catch (const Refusal&) {  // NOLINT(bugprone-empty-catch): there is no thread left to break
}

template <class Work>
Receipt as_party(Interpreter& interpreter, const std::string& label, Work work) {
  Agent* party = interpreter.world().recorder.party_named(label);
  if (party == nullptr) return {.status = Receipt::Status::unknown, .reason = label + " is no external agent"};
  interpreter.world().solver.enter(*party);
  return work(*party);
}

}  // namespace

Receipt take(Interpreter& interpreter, const input::Say& input) {
  return as_party(interpreter, input.agent, [&](Agent& party) { return say(interpreter, party, input); });
}

Receipt take(Interpreter& interpreter, const input::Leave& input) {
  return as_party(interpreter, input.agent, [&](Agent& party) {
    if (!party.stopped) interpreter.stop(party);
    return Receipt{};
  });
}

Receipt take(Interpreter& interpreter, const input::Join& input) {
  return as_party(interpreter, input.agent, [&](Agent& party) {
    if (std::exchange(party.stopped, false)) {
      interpreter.world().note_roster();
      interpreter.world().site->announce(party);
    }
    return Receipt{};
  });
}

Receipt take(Interpreter& interpreter, const input::Undelivered& input) {
  return as_party(interpreter, input.agent, [&](Agent& party) {
    give_up_delivery(interpreter, party, input);
    return Receipt{};
  });
}

}  // namespace tropism
