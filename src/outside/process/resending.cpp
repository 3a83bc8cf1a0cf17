#include "outside/process/resending.hpp"

#include <algorithm>

namespace tropism {

// It is asked of every letter, so it parses none. No string in a letter has these quotes unescaped.
bool is_errand(const Letter& letter) {
  if (letter.kind != Letter::Kind::incoming) return false;
  constexpr std::string_view field = R"("allowed":[)";
  const std::size_t at = letter.line.rfind(field);
  if (at == std::string::npos) return false;
  std::string_view acts = std::string_view(letter.line).substr(at + field.size());
  while (acts.starts_with(R"("cancel")") || acts.starts_with(R"("not_understood")")) {
    acts.remove_prefix(acts.find('"', 1) + 1);
    if (acts.starts_with(',')) acts.remove_prefix(1);
  }
  return acts.starts_with(']');
}

Resending::Resending(Exchange& exchange, std::uint32_t party)
    : exchange_(exchange),
      number_(party),
      party_(exchange.parties()[party]),
      start_(exchange.read([&](Correspondence& letters) { return letters.acknowledged(party); })) {
  if (start_ >= party_.read_up_to) return;
  std::int64_t behind = 0;
  for_each(exchange.latest(party), [&](const Letter& letter) {
    if (letter.number <= party_.read_up_to && stands_alone(letter)) ++behind;
    if (letter.kind == Letter::Kind::own && is_its_own(letter)) --behind;
  });
  if (behind <= 0) start_ = party_.read_up_to;
}

bool Resending::is_its_own(const Letter& letter) const {
  return std::string_view(letter.conversation).substr(0, letter.conversation.rfind(':')) == party_.name;
}

bool Resending::stands_alone(const Letter& letter) const {
  return is_errand(letter) && !is_its_own(letter) &&
         letter.line.find(R"("protocol":"no_protocol")") != std::string::npos;
}

bool Resending::includes(const Letter& letter) const {
  if (letter.number > party_.read_up_to) return !party_.stale.contains(letter.number);
  return stands_alone(letter) || std::ranges::binary_search(party_.unanswered, letter.number, {}, &Letter::number);
}

void Resending::for_each(std::uint64_t last, const std::function<void(const Letter&)>& visit) const {
  for (std::uint64_t cursor = start_; cursor < last;) {
    const std::vector<Letter> letters = exchange_.letters_after(number_, cursor, 1024);
    for (const Letter& letter : letters) {
      if (letter.number <= last) visit(letter);
    }
    cursor = letters.empty() ? last : letters.back().number;
  }
}

}  // namespace tropism
