#include "outside/link/party_link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

namespace tropism {

PartyLink::PartyLink(Exchange& exchange, std::uint32_t party)
    : exchange_(exchange),
      party_(party),
      name_(exchange.parties()[party].name),
      cursor_(exchange.parties()[party].read_up_to) {}

void PartyLink::start() {
  exchange_.subscribe(party_, [this] { wake(); });
  thread_ = std::thread([this] {
    try {
      work();
    } catch (const std::exception& error) {
      cut_off(fmt::format("{} is cut off: {}", name_, error.what()));
    }
  });
}

void PartyLink::cut_off(const std::string& line) {
  exchange_.report(line);
  exchange_.leave(party_);
}

void PartyLink::begin_closing() {
  closing_ = true;
  bell_.ring();
}

void PartyLink::join() {
  begin_closing();
  if (thread_.joinable()) thread_.join();
}

bool PartyLink::deliver() {
  constexpr std::uint64_t most_at_once = 1024;
  const std::uint64_t latest = exchange_.latest(party_);
  assert(cursor_ <= latest);
  std::vector<LetterRow> letters = exchange_.letters_after(party_, cursor_, std::min(latest - cursor_, most_at_once));
  if (letters.empty()) cursor_ = latest;
  for (LetterRow& letter : letters) {
    const std::uint64_t number = letter.number;
    if (!exchange_.parties()[party_].stale.contains(number) && !send(letter)) return false;
    cursor_ = number;
  }
  return true;
}

void PartyLink::leave(std::chrono::milliseconds least, std::chrono::milliseconds most) {
  exchange_.note_delivered(party_, Exchange::not_pushed);
  exchange_.begin_delivery();
  const auto began = now();
  while (!closing_ && now() - began < (exchange_.may_need(party_) ? std::max(least, most) : least)) wait(5);
  if (!closing_) exchange_.leave(party_);
  exchange_.end_delivery();
}

}  // namespace tropism
