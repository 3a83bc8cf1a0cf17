#include "host/missed.hpp"

#include <algorithm>

namespace tropism {
namespace {

constexpr std::size_t most_looked_at = 1000;

/// The first letter that came in between this one of its own and the one before, or 0.
std::uint64_t answered_by(Correspondence& letters, const Letter& own) {
  std::uint64_t first = 0;
  for (const Letter& letter : letters.of_conversation(own.party, own.conversation, most_looked_at, own.number)) {
    if (letter.kind == Letter::Kind::own) break;
    if (letter.kind == Letter::Kind::incoming) first = letter.number;
  }
  return first;
}

/// From the last message that came in, for each thread.
void add_unanswered(Correspondence& letters, std::uint32_t number, const Conversation& conversation, Party& party) {
  std::vector<Letter> tail =
      letters.of_conversation(number, conversation_label(conversation), most_looked_at + conversation.threads.size());
  std::size_t wanted = conversation.unended;
  for (Letter& letter : tail) {
    const bool is_incoming = letter.kind == Letter::Kind::incoming;
    if (letter.number <= party.read_up_to) party.unanswered.push_back(std::move(letter));
    if (is_incoming && --wanted == 0) break;
  }
}

}  // namespace

void find_missed(Correspondence& letters, std::uint32_t number, const Agent& agent, Party& party) {
  party.read_up_to = letters.acknowledged(number);
  for (const Letter& own : letters.last(number, most_looked_at, true)) {
    if (own.number > party.read_up_to) party.read_up_to = std::max(party.read_up_to, answered_by(letters, own));
  }
  for (const Conversation* conversation : agent.live_conversations()) {
    party.open_conversations.push_back(conversation_label(*conversation));
    const auto has_turn = [&](const Thread& thread) { return thread.has_turn(conversation->role); };
    if (std::ranges::any_of(conversation->threads, has_turn)) add_unanswered(letters, number, *conversation, party);
  }
  std::ranges::sort(party.unanswered, {}, &Letter::number);
}

}  // namespace tropism
