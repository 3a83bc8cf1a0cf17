#include "outside/fipa/letters.hpp"

#include <algorithm>

#include "outside/wire/string_encoding.hpp"

namespace tropism {

std::optional<wire::Message> heading_of(const Letter& letter) {
  if (letter.envelope.empty()) return std::nullopt;
  return wire::read_message(letter.envelope, wire::Syntax::fipa).message;
}

std::string envelope_of(wire::Message heading) {
  heading.content.reset();
  std::string text;
  wire::append_fipa(text, heading);
  text.pop_back();
  return text;
}

std::optional<Letter> look_back(Exchange& exchange, std::uint32_t party, std::string_view conversation,
                                const std::function<bool(const Letter&)>& test, std::uint64_t before) {
  constexpr std::size_t largest_page = 64;
  for (std::size_t page = 1;; page = std::min(4 * page, largest_page)) {
    const std::vector<Letter> letters =
        exchange.read([&](Correspondence& all) { return all.of_conversation(party, conversation, page, before); });
    for (const Letter& letter : letters) {
      if (test(letter)) return letter;
    }
    if (letters.size() < page) return std::nullopt;
    before = letters.back().number;
  }
}

std::optional<Letter> last_move(Exchange& exchange, std::uint32_t party, std::string_view conversation) {
  return look_back(exchange, party, conversation, &Letter::is_move);
}

std::optional<Letter> letter_with_seq(Exchange& exchange, std::uint32_t party, std::uint64_t seq) {
  const std::vector<LetterRow> letters = exchange.read([&](Correspondence& all) {
    return all.after(party, std::max<std::uint64_t>(all.number_at(party, seq), 1) - 1, 1);
  });
  return !letters.empty() && letters.front().seq == seq ? std::optional(Letter(letters.front())) : std::nullopt;
}

}  // namespace tropism
