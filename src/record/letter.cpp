#include "record/letter.hpp"

#include <algorithm>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <stdexcept>

#include "record/json_lines.hpp"

namespace tropism {
namespace {

constexpr auto letter_texts = std::to_array<std::pair<std::string_view, std::string Letter::*>>({
    {"agent", &Letter::agent},
    {"protocol", &Letter::protocol},
    {"sender", &Letter::sender},
    {"peer", &Letter::sender},
    {"receiver", &Letter::receiver},
    {"performative", &Letter::performative},
    {"content", &Letter::content},
    {"state", &Letter::state},
    {"reason", &Letter::reason},
    {"in_reply_to", &Letter::in_reply_to},
    {"envelope", &Letter::envelope},
});

template <class Enum>
Enum enum_named(const auto& names, const boost::json::value& name) {
  const auto* const found = std::ranges::find(names, std::string_view(name.as_string()));
  if (found == names.end()) throw std::invalid_argument("an unknown word in a letter");
  return static_cast<Enum>(found - names.begin());
}

void read_field(Letter& letter, std::string_view name, const boost::json::value& value) {
  if (name == "event") {
    letter.event = enum_named<EventKind>(event_names, value);
  } else if (name == "status") {
    letter.status = enum_named<Status>(status_names, value);
  } else if (name == "time") {
    letter.time = value.to_number<std::int64_t>();
  } else if (name == "seq") {
    letter.message_seq = value.to_number<std::uint64_t>();
  } else if (name == "deadline") {
    letter.deadline = value.to_number<std::int64_t>();
  } else if (name == "allowed" || name == "forms") {
    for (const boost::json::value& act : value.as_array())
      (name == "forms" ? letter.forms : letter.allowed).emplace_back(act.as_string());
  } else {
    for (const auto& [key, member] : letter_texts) {
      if (key == name) letter.*member = std::string_view(value.as_string());
    }
  }
}

}  // namespace

Letter::Letter(std::uint32_t whose, Kind its_kind, const Event& about)
    : LetterRow{.party = whose, .kind = its_kind, .conversation = std::string(about.conversation)},
      event(about.kind),
      time(about.time),
      message_seq(about.kind == EventKind::sent ? about.seq : 0),
      agent(about.agent),
      protocol(about.protocol),
      sender(about.sender),
      receiver(about.receiver),
      performative(about.performative),
      content(about.content),
      state(about.state),
      reason(about.text) {}

Letter::Letter(LetterRow row) : LetterRow(std::move(row)) {
  std::array<unsigned char, 2048> room;  // NOLINT(*-member-init): written before it is read
  boost::json::monotonic_resource memory(room.data(), room.size());
  const boost::json::value object = boost::json::parse(line, &memory, {.allow_invalid_utf8 = true});
  for (const auto& field : object.as_object()) read_field(*this, field.key(), field.value());
}

const std::string& Letter::peer() const { return kind == Kind::own || is_refusal(event) ? receiver : sender; }

bool Letter::allows(std::string_view act) const { return std::ranges::find(allowed, act) != allowed.end(); }

bool Letter::awaits_reply() const {
  return std::ranges::any_of(allowed, [](std::string_view act) { return act != "cancel" && act != "not_understood"; });
}

std::string letter_json(const Letter& letter, std::string_view id) {
  std::string line;
  {
    JsonObject object(line);
    add_fields(object,
               {letter.event, letter.time, letter.message_seq, letter.agent, letter.conversation, letter.protocol,
                letter.sender, letter.receiver, letter.performative, letter.content, letter.state, letter.reason});
    if (letter.event == EventKind::broken && !letter.reason.empty()) object.text("reason", letter.reason);
    if (!letter.in_reply_to.empty()) object.text("in_reply_to", letter.in_reply_to);
    object.texts("allowed", letter.allowed);
    if (!letter.forms.empty()) object.texts("forms", letter.forms);
    if (letter.status) object.text("status", name_of(*letter.status));
    if (letter.deadline) object.number("deadline", *letter.deadline);
    if (!id.empty()) object.json("id", id);
    if (!letter.envelope.empty()) object.text("envelope", letter.envelope);
    object.number("cursor", letter.number).end("}");
  }
  return line;
}

}  // namespace tropism
