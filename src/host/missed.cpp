#include "host/missed.hpp"

#include <algorithm>

#include "language/term/print.hpp"

namespace tropism {
namespace {

constexpr std::size_t most_looked_at = 1000;

/// From the last message that came in, for each thread in which it has the turn.
void add_unanswered(Correspondence& letters, std::uint32_t number, const Conversation& conversation, Party& party) {
  std::set<std::string> peers;
  for (const Thread& thread : conversation.threads) {
    if (thread.has_turn(conversation.role)) peers.insert(to_string(thread.peer));
  }
  if (peers.empty()) return;
  const std::size_t most = most_looked_at + conversation.threads.size();
  for (Letter& letter : letters.of_conversation(number, conversation_label(conversation), most)) {
    const auto peer = peers.find(letter.peer());
    if (peer == peers.end()) continue;
    if (letter.kind == Letter::Kind::incoming) peers.erase(peer);
    if (letter.number <= party.read_up_to) party.unanswered.push_back(std::move(letter));
    if (peers.empty()) break;
  }
}

void add_stale(Correspondence& letters, std::uint32_t number, Party& party) {
  std::map<std::string, std::set<std::string>> peers_by_conversation;
  for (const Letter& ending : letters.interruptions(number, party.read_up_to))
    peers_by_conversation[ending.conversation].insert(ending.peer());
  for (const auto& [conversation, peers] : peers_by_conversation) {
    for (const Letter& letter : letters.of_conversation(number, conversation, INT32_MAX)) {
      if (letter.number <= party.read_up_to) break;
      if (letter.is_open() && peers.contains(letter.peer())) party.stale.insert(letter.number);
    }
  }
}

}  // namespace

void find_missed(Correspondence& letters, std::uint32_t number, const Agent& agent, Party& party) {
  party.read_up_to = letters.acknowledged(number);
  for (const Letter& own : letters.last(number, most_looked_at, true)) {
    if (own.number > party.read_up_to)
      party.read_up_to = std::max(party.read_up_to, letters.answered_by(own, most_looked_at));
  }
  for (const Conversation* conversation : agent.live_conversations()) {
    party.open_conversations.push_back(conversation_label(*conversation));
    add_unanswered(letters, number, *conversation, party);
  }
  std::ranges::sort(party.unanswered, {}, &Letter::number);
  add_stale(letters, number, party);
}

std::vector<Letter> untold_breaks(Correspondence& letters, std::uint32_t number, const Agent& agent,
                                  std::int64_t time) {
  std::vector<Letter> breaks;
  for (const Letter& letter : letters.seemingly_open(number)) {
    const std::string& peer = letter.peer();
    const Conversation* live = agent.conversation(conversation_key(letter.conversation).value_or(0));
    const auto is_open = [&](const Thread& thread) { return !thread.has_ended() && to_string(thread.peer) == peer; };
    if (live != nullptr && std::ranges::any_of(live->threads, is_open)) continue;
    Event event;
    event.kind = EventKind::broken;
    event.time = time;
    event.agent = agent.label;
    event.conversation = letter.conversation;
    event.sender = peer;
    event.state = name_of(EventKind::broken);
    event.text = "the party had left, or could not be reached";
    breaks.emplace_back(number, Letter::Kind::other, event).status = Status::failed;
  }
  return breaks;
}

}  // namespace tropism
