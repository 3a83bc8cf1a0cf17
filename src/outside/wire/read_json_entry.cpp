#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <charconv>
#include <cmath>

#include "outside/wire/json_members.hpp"
#include "outside/wire/json_mistake.hpp"
#include "outside/wire/log_entry.hpp"
#include "outside/wire/tokens.hpp"
#include "record/json_arena.hpp"

namespace tropism::wire {
namespace {

namespace json = boost::json;

std::string_view view(const json::string& text) { return {text.data(), text.size()}; }

std::string text_of(const json::value& value) {
  return value.is_string() ? std::string(view(value.get_string())) : json::serialize(value);
}

/// A member of an object.
struct Field {
  /// A string's own text, and any other value as it was written.
  [[nodiscard]] std::string_view text() const {
    if (value.is_string()) return view(value.get_string());
    // An integer has one spelling, but for `-0`.
    return value.is_int64() && value != 0 ? room = std::to_string(value.get_int64()) : members.written(key);
  }

  std::string_view key;
  const json::value& value;
  JsonMembers& members;
  mutable std::string room{};
};

template <class Visit>
void for_one_or_each(const json::value* value, Visit visit) {
  if (value == nullptr || value->is_null()) return;
  if (!value->is_array()) return visit(*value);
  for (const json::value& each : value->get_array()) visit(each);
}

AgentId agent_of(const json::value& value) {
  const json::object* object = value.if_object();
  if (object == nullptr) return {text_of(value)};
  if (!object->contains("name")) refuse("an agent that is given as an object needs a \"name\"");
  AgentId agent{text_of(object->at("name"))};
  for_one_or_each(object->if_contains("addresses"),
                  [&](const auto& each) { agent.addresses.push_back(text_of(each)); });
  for_one_or_each(object->if_contains("resolvers"),
                  [&](const auto& each) { agent.resolvers.push_back(agent_of(each)); });
  if (const json::value* parameters = object->if_contains("parameters");
      parameters != nullptr && parameters->is_object()) {
    for (const auto& each : parameters->get_object()) agent.parameters.push_back({each.key(), text_of(each.value())});
  }
  return agent;
}

/// Spreadsheets and data frames give integers back as `4.0` or `"4"`.
std::optional<std::int64_t> integer_of(const json::value& value) {
  if (value.is_int64()) return value.get_int64();
  if (value.is_double() && std::abs(value.get_double()) < 0x1p62) return std::llround(value.get_double());
  const std::string text = text_of(value);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

AgentId agent_of(const Field& field) {
  return field.value.is_object() ? agent_of(field.value) : AgentId{std::string(field.text())};
}

/// One line's object, as it is taken in.
struct Line {
  explicit Line(LogEntry& its_entry) : entry(its_entry), message(its_entry.message) {}

  void read(const json::object& object, JsonMembers members);

  void parameters(const Field& field) {
    if (!field.value.is_object()) return;
    JsonMembers members(field.members, field.key);
    for (const auto& each : field.value.get_object())
      message.parameters.push_back({each.key(), std::string(Field{each.key(), each.value(), members}.text())});
  }

  /// Whether a number is in milliseconds depends on the other fields, so it may have to wait for them.
  void time(const Field& field) {
    is_own_time = field.key == "time";
    const double* real = field.value.if_double();
    if (field.value.is_int64() || (real != nullptr && std::trunc(*real) == *real)) entry.time = integer_of(field.value);
    if (!entry.time) written_time = real != nullptr ? fmt::to_string(*real) : field.text();
  }

  void settle_time(const TimeFormat& times) {
    // A transcript's clock may have run for years.
    const bool is_transcript = is_known && is_own_time;
    // `convert` has put it in milliseconds already.
    if (is_transcript && syntax != nullptr && entry.time) return;
    if (written_time.empty()) {
      if (!entry.time || (!times.is_given() && (is_transcript || is_plainly_milliseconds(*entry.time)))) return;
      written_time = std::to_string(*entry.time);
    }
    set_time(entry, times.read(written_time));
  }

  void event(const json::value& value) {
    const auto* found = std::ranges::find(event_names, value.is_string() ? view(value.get_string()) : "");
    event_name = &value;
    is_known = found != event_names.end();
    if (is_known) entry.kind = static_cast<EventKind>(found - event_names.begin());
  }

  void bytes(const json::value& value) try {
    message.content = boost::algorithm::unhex(text_of(value));
    message.form = ContentForm::bytes;
  } catch (const boost::algorithm::hex_decode_error&) {
    refuse("\"content_hex\" must be pairs of hexadecimal digits");
  }

  LogEntry& entry;
  Message& message;
  const json::value* event_name = nullptr;
  bool is_known = false;
  bool is_quoted = false;
  bool is_own_time = false;
  std::string written_time;
  const json::value* syntax = nullptr;
};

using Setter = void (*)(Line&, const Field&);

template <std::string Message::* member>
void set_field(Line& line, const Field& field) {
  line.message.*member = field.text();
}

template <std::string LogEntry::* member>
void set_detail(Line& line, const Field& field) {
  line.entry.*member = field.text();
}

template <std::vector<AgentId> Message::* member>
void set_agents(Line& line, const Field& field) {
  std::vector<AgentId>& agents = line.message.*member;
  agents.clear();
  if (!field.value.is_array()) return agents.push_back(agent_of(field));
  for (const json::value& each : field.value.get_array()) agents.push_back(agent_of(each));
}

/// Each field of each line is looked up, and these few names differ in their ends and lengths.
struct NameHash {
  std::size_t operator()(std::string_view name) const {
    if (name.empty()) return 0;
    return (name.size() << 16U) | (std::size_t{static_cast<unsigned char>(name.front())} << 8U) |
           static_cast<unsigned char>(name.back());
  }
};
using Setters = boost::unordered_flat_map<std::string_view, Setter, NameHash>;

/// By name, in lower case and without `-`, `_` or `:`.
Setters make_setters() {
  Setters setters;
  const auto add = [&](std::initializer_list<std::string_view> names, Setter setter) {
    for (const std::string_view name : names) setters.emplace(name, setter);
  };
  using Value = const Field&;
  add({"event"}, [](Line& line, Value field) { line.event(field.value); });
  add({"seq"}, [](Line& line, Value field) {
    if (const std::int64_t seq = integer_of(field.value).value_or(0); seq > 0)
      line.entry.seq = static_cast<std::uint64_t>(seq);
  });
  add({"time", "timestamp", "@timestamp", "ts", "datetime"}, [](Line& line, Value field) { line.time(field); });
  add({"performative", "act"}, set_field<&Message::performative>);
  add({"sender", "from", "peer", "senderid"}, [](Line& line, Value field) { line.message.sender = agent_of(field); });
  add({"receiver", "receivers", "to", "recipient", "recipients", "receiverid"}, set_agents<&Message::receivers>);
  add({"replyto"}, set_agents<&Message::reply_to>);
  add({"content", "body"}, [](Line& line, Value field) { line.message.content = field.text(); });
  add({"contenthex"}, [](Line& line, Value field) { line.bytes(field.value); });
  add({"conversation", "conversationid", "thread"}, set_field<&Message::conversation>);
  add({"protocol"}, set_field<&Message::protocol>);
  add({"language"}, set_field<&Message::language>);
  add({"ontology"}, set_field<&Message::ontology>);
  add({"encoding"}, set_field<&Message::encoding>);
  add({"replywith"}, set_field<&Message::reply_with>);
  add({"inreplyto"}, set_field<&Message::in_reply_to>);
  add({"replyby"}, set_field<&Message::reply_by>);
  add({"agent"}, set_detail<&LogEntry::agent>);
  add({"state"}, set_detail<&LogEntry::state>);
  add({"text", "reason"}, set_detail<&LogEntry::text>);
  add({"syntax"}, [](Line& line, Value field) { line.syntax = &field.value; });
  add({"quoted"}, [](Line& line, Value field) { line.is_quoted = field.value == true; });
  add({"term"}, [](Line& /*line*/, Value /*follows from the content*/) {});
  add({"parameters"}, [](Line& line, Value field) { line.parameters(field); });
  // SPADE keeps the performative and the protocol here.
  add({"metadata"}, [](Line& line, Value field) {
    if (field.value.is_object()) line.read(field.value.get_object(), {field.members, field.key});
  });
  return setters;
}

void Line::read(const json::object& object, JsonMembers members) {
  static const auto setters = make_setters();
  for (const auto& member : object) {
    if (member.value().is_null()) continue;
    const Field field{member.key(), member.value(), members};
    auto found = setters.find(field.key);
    if (found == setters.end()) {
      std::string name = lower_case(field.key);
      std::erase_if(name, [](char each) { return each == '-' || each == '_' || each == ':'; });
      found = setters.find(name);
    }
    if (found == setters.end()) {
      message.parameters.push_back({member.key(), std::string(field.text())});
    } else {
      found->second(*this, field);
    }
  }
}

Syntax syntax_of(const Line& line) {
  if (line.syntax == nullptr) return line.is_known ? Syntax::tropism : Syntax::unknown;
  if (*line.syntax == "fipa") return Syntax::fipa;
  return *line.syntax == "kqml" ? Syntax::kqml : Syntax::unknown;
}

}  // namespace

struct JsonEntryReader::Parser {
  JsonArena<4096> memory;
  json::parser parser{{}, json_options()};
};

JsonEntryReader::JsonEntryReader() : parser_(std::make_unique<Parser>()) {}
JsonEntryReader::~JsonEntryReader() = default;

bool JsonEntryReader::read(std::string_view text, LogEntry& entry, const TimeFormat& times) {
  parser_->parser.reset(parser_->memory.renew());
  json::error_code error;
  length_ = parser_->parser.write_some(text.data(), text.size(), error);
  if (error) {
    // A number or an escape that is cut in two may be blamed from its start.
    constexpr std::size_t longest_escape = 12;
    const bool is_open = error == json::error::incomplete;
    throw Malformed("this line is not one JSON object: " +
                        (is_open ? "it is never closed" : explain_json(text, length_, error.message())),
                    is_open ? 0 : length_, is_open || text.size() - length_ <= longest_escape);
  }
  const json::value value = parser_->parser.release();
  if (!value.is_object()) refuse("each message must be one JSON object");
  Line fields(entry);
  fields.read(value.get_object(), JsonMembers(text.substr(text.find('{'))));
  Message& message = entry.message;
  // Of our own events, only a message and a refusal have an act.
  if (!message.performative.empty() && entry.kind != EventKind::sent && !is_refusal(entry.kind)) {
    entry.kind = EventKind::sent;
    fields.is_known = false;
  }
  if (!message.performative.empty() && message.performative.find_first_not_of("0123456789") == std::string::npos)
    refuse("the performative is a number; log its name, which JADE gives by ACLMessage.getPerformative(int)");
  const bool is_foreign_event =
      fields.event_name != nullptr && !(fields.is_known && fields.is_own_time) && entry.seq == 0;
  occasion_ = is_foreign_event ? text_of(*fields.event_name) : "";
  message.syntax = syntax_of(fields);
  if (entry.kind == EventKind::sent && message.performative.empty()) {
    const bool has_sender = !message.sender.name.empty();
    const bool has_receiver = !message.receivers.empty();
    // Another kind of event may have parties too.
    const bool is_message = fields.event_name != nullptr
                                ? fields.is_known || (has_sender && has_receiver && message.content)
                                : has_sender || has_receiver || message.content;
    if (!is_message) return false;
    refuse("this message has no \"performative\"");
  }
  fields.settle_time(times);
  if (entry.kind != EventKind::sent) return true;
  if (!message.content && !entry.text.empty()) {
    message.content = std::exchange(entry.text, {});
    message.syntax = Syntax::unknown;
    if (message.language.empty()) message.language = "text";
  }
  if (message.syntax == Syntax::unknown) message.performative = lower_case(message.performative);
  if (message.syntax == Syntax::kqml && message.form == ContentForm::text && !fields.is_quoted)
    message.form = ContentForm::expression;
  return true;
}

}  // namespace tropism::wire
