#include "host/crossing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "language/compile/read_term.hpp"
#include "language/protocol/reply.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

bool fits_after(World& world, const Conversation& conversation, const Letter& move, Term act, Term content) {
  if (!move.allows(act.text())) return false;
  const Term standing = read_term(world.terms, move.state);
  return std::ranges::any_of(conversation.protocol->states, [&](const State& state) {
    return state.name.text() == standing.functor()->name() &&
           reply(world.bindings, {&state, standing}, conversation.role, act, content).state != nullptr;
  });
}

bool fits_earlier(World& world, const Conversation& conversation, const Moves& moves, std::string_view peer, Term act,
                  Term content) {
  // The party's last message shows that it had seen what came before, unless that message may have crossed it too.
  const Letter* last_own = nullptr;
  bool was_overtaken = false;
  for (const Letter& move : moves) {
    if (move.peer() != peer) continue;
    const bool is_own = move.kind == Letter::Kind::own;
    const bool may_be_last_seen =
        last_own == nullptr ||
        (was_overtaken && fits_after(world, conversation, move, world.terms.atom(last_own->performative),
                                     read_term(world.terms, last_own->content)));
    if (may_be_last_seen && fits_after(world, conversation, move, act, content)) return true;
    if (is_own && std::exchange(last_own, &move) != nullptr) break;
    was_overtaken = !is_own;
  }
  return false;
}

}  // namespace

bool was_allowed(World& world, const Agent& party, const Conversation& conversation, const input::Say& input, bool now,
                 const std::function<const Moves&()>& moves) try {
  Terms& terms = world.terms;
  const std::uint32_t index =
      conversation.threads.size() == 1 ? 0 : conversation.thread_with(read_term(terms, input.receiver, party.name));
  if (index == Conversation::no_thread) return false;
  const Thread& thread = conversation.threads[index];
  const Term act = terms.atom(input.performative);
  // Most messages need not be read twice.
  const auto takes_any = [&](const Arc& arc) {
    return arc.role == conversation.role && arc.performative == act && arc.text == input.performative;
  };
  if (std::ranges::any_of(thread.standing.state->arcs, takes_any)) return now;

  const Term content = input.is_text ? terms.string(input.content) : read_term(terms, input.content, party.name);
  if (reply(world.bindings, thread.standing, conversation.role, act, content).state != nullptr) return now;
  return fits_earlier(world, conversation, moves(), to_string(thread.peer), act, content);
} catch (const InputError&) {
  return false;  // The runtime will refuse it, and say why.
}

std::string explain_end(const Moves& moves, std::string_view peer) {
  const auto last = std::ranges::find(moves, peer, &Letter::peer);
  const auto message = std::ranges::find_if(moves, [](const Letter& move) { return !move.protocol.empty(); });
  if (last == moves.end() || message == moves.end()) return {};
  return fmt::format("in state {} of {} the thread has ended, and nothing is allowed", last->state, message->protocol);
}

}  // namespace tropism
