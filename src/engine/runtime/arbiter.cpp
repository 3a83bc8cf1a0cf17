#include "engine/runtime/arbiter.hpp"

#include <algorithm>
#include <cassert>

namespace tropism {

Arbiter::~Arbiter() {
  claims_.for_each([](const Claim* claim) { delete claim; });
  lines_.for_each([](const Line* line) { delete line; });
}

Line** Arbiter::line_of(Term party) const {
  return lines_.find(key_of(party), [&](const Line* line) { return line->party == party; });
}

Claim& Arbiter::add(Conversation& conversation) {
  assert(find(conversation) == nullptr);
  Claim& made = *claims_.insert(conversation.key, new Claim);
  made.conversation = &conversation;
  made.serial = ++serial_;
  return made;
}

void Arbiter::line_up(Claim& claim) {
  const Conversation& conversation = *claim.conversation;
  claim.seats.reserve(conversation.threads.size() + 1);
  const auto join = [&](Term party) {
    Line* const* known = line_of(party);
    Line& line = known != nullptr ? **known : *lines_.insert(key_of(party), new Line);
    line.party = party;
    if (!line.seats.empty()) ++claim.waits;
    Seat& seat = claim.seats.emplace_back();
    seat.claim = &claim;
    seat.line = &line;
    line.seats.push_back(seat);
  };
  join(conversation.initiator->name);
  for (const Thread& thread : conversation.threads) {
    if (thread.peer != conversation.initiator->name) join(thread.peer);
  }
}

std::vector<Claim*> Arbiter::release(Claim& claim) {
  std::vector<Claim*> promoted;
  for (Seat& seat : claim.seats) {
    List<Seat, Seat>& seats = seat.line->seats;
    const bool headed = &seats.front() == &seat;
    seat.unlink();
    if (seats.empty()) {
      lines_.erase(line_of(seat.line->party));
      delete seat.line;
    } else if (headed && --seats.front().claim->waits == 0) {
      promoted.push_back(seats.front().claim);
    }
  }
  claims_.erase(claims_.find(claim.conversation->key));
  delete &claim;
  std::ranges::sort(promoted, {}, &Claim::serial);
  return promoted;
}

std::vector<const Claim*> Arbiter::claims() const {
  std::vector<const Claim*> all;
  claims_.for_each([&](const Claim* claim) { all.push_back(claim); });
  std::ranges::sort(all, {}, &Claim::serial);
  return all;
}

std::pair<Term, const Claim*> Arbiter::obstacle(const Claim& claim) {
  for (const Seat& seat : claim.seats) {
    if (&seat.line->seats.front() != &seat)
      return {seat.line->party, std::prev(List<Seat, Seat>::s_iterator_to(seat))->claim};
  }
  return {};
}

}  // namespace tropism
