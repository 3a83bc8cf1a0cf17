#include "link/fipa_letters.hpp"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "wire/party_lines.hpp"
#include "wire/string_encoding.hpp"

namespace tropism {

FipaLetter::FipaLetter(const Letter& letter)
    : number(letter.number),
      seq(letter.seq),
      kind(letter.kind),
      conversation(letter.conversation),
      peer(peer_of(letter)) {
  const boost::json::object notice = boost::json::parse(letter.line).as_object();
  const auto text = [&](std::string_view name) {
    const boost::json::value* value = notice.if_contains(name);
    return value != nullptr && value->is_string() ? std::string(value->get_string()) : std::string();
  };
  event = text("event");
  protocol = text("protocol");
  performative = text("performative");
  content = text("content");
  reason = text("reason");
  is_open = text("status") == "open";
  for (const boost::json::value& act : notice.at("allowed").as_array()) allowed.emplace_back(act.as_string());
  if (notice.contains("deadline")) deadline = notice.at("deadline").to_number<std::int64_t>();
  if (const std::string envelope = text("envelope"); !envelope.empty())
    heading = wire::read_message(envelope, wire::Syntax::fipa).message;
}

bool FipaLetter::allows(std::string_view act) const { return std::ranges::find(allowed, act) != allowed.end(); }

std::string envelope_of(wire::Message heading) {
  heading.content.reset();
  std::string text;
  wire::append_fipa(text, heading);
  text.pop_back();
  return boost::json::serialize(boost::json::string_view(text));
}

std::optional<FipaLetter> look_back(Exchange& exchange, std::uint32_t party, std::string_view conversation,
                                    const std::function<bool(const FipaLetter&)>& test, std::uint64_t before) {
  constexpr std::size_t largest_page = 64;
  for (std::size_t page = 1;; page = std::min(4 * page, largest_page)) {
    const std::vector<Letter> letters =
        exchange.read([&](Correspondence& all) { return all.of_conversation(party, conversation, page, before); });
    for (const Letter& letter : letters) {
      if (FipaLetter read(letter); test(read)) return read;
    }
    if (letters.size() < page) return std::nullopt;
    before = letters.back().number;
  }
}

std::optional<FipaLetter> letter_with_seq(Exchange& exchange, std::uint32_t party, std::uint64_t seq) {
  const std::vector<Letter> letters = exchange.read([&](Correspondence& all) {
    return all.after(party, std::max<std::uint64_t>(all.number_at(party, seq), 1) - 1, 1);
  });
  return !letters.empty() && letters.front().seq == seq ? std::optional(FipaLetter(letters.front())) : std::nullopt;
}

}  // namespace tropism
