#include "host/crossing.hpp"

#include <algorithm>

#include "compile/read_term.hpp"
#include "protocol/reply.hpp"
#include "term/print.hpp"
#include "wire/party_lines.hpp"

namespace tropism {

bool was_allowed(World& world, const Agent& party, const Conversation& conversation, const Input& input, bool now,
                 const std::function<std::vector<Letter>()>& letters) try {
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
  const auto fits = [&](Standing from) {
    return reply(world.bindings, from, conversation.role, act, content).state != nullptr;
  };
  if (fits(thread.standing)) return now;
  const std::string peer = to_string(thread.peer);
  for (const Letter& letter : letters()) {
    const LetterFields said(letter);
    if (said.peer != peer || said.state.empty()) continue;
    if (said.allows(input.performative)) {
      const Term earlier = read_term(terms, said.state);
      const auto fits_there = [&](const State& state) {
        return state.name.text() == earlier.functor()->name() && fits({&state, earlier});
      };
      if (std::ranges::any_of(conversation.protocol->states, fits_there)) return true;
    }
    if (letter.kind == Letter::Kind::own) break;
  }
  return false;
} catch (const InputError&) {
  return false;  // The runtime will refuse it, and say why.
}

}  // namespace tropism
