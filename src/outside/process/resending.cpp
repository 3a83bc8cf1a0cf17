#include "outside/process/resending.hpp"

#include <algorithm>

#include "record/conversation_id.hpp"

namespace tropism {

bool is_errand(const LetterRow& letter) {
  return letter.kind == LetterRow::Kind::incoming && !Letter(letter).awaits_reply();
}

Resending::Resending(Exchange& exchange, std::uint32_t party)
    : exchange_(exchange),
      number_(party),
      party_(exchange.parties()[party]),
      start_(exchange.read([&](Correspondence& letters) { return letters.acknowledged(party); })) {
  if (start_ >= party_.read_up_to) return;
  std::int64_t behind = 0;
  for_each(exchange.latest(party), [&](const LetterRow& letter) {
    if (letter.number <= party_.read_up_to && stands_alone(letter)) ++behind;
    if (letter.kind == LetterRow::Kind::own && is_its_own(letter)) --behind;
  });
  if (behind <= 0) start_ = party_.read_up_to;
}

bool Resending::is_its_own(const LetterRow& letter) const { return initiator_of(letter.conversation) == party_.name; }

bool Resending::stands_alone(const LetterRow& letter) const {
  return is_errand(letter) && !is_its_own(letter) && Letter(letter).protocol == "no_protocol";
}

bool Resending::includes(const LetterRow& letter) const {
  if (letter.number > party_.read_up_to) return !party_.stale.contains(letter.number);
  return stands_alone(letter) || std::ranges::binary_search(party_.unanswered, letter.number, {}, &LetterRow::number);
}

void Resending::for_each(std::uint64_t last, const std::function<void(const LetterRow&)>& visit) const {
  for (std::uint64_t cursor = start_; cursor < last;) {
    const std::vector<LetterRow> letters = exchange_.letters_after(number_, cursor, 1024);
    for (const LetterRow& letter : letters) {
      if (letter.number <= last) visit(letter);
    }
    cursor = letters.empty() ? last : letters.back().number;
  }
}

}  // namespace tropism
