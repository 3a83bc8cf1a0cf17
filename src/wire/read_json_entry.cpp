#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <charconv>
#include <cmath>

#include "store/json_arena.hpp"
#include "wire/dates.hpp"
#include "wire/json_mistake.hpp"
#include "wire/log_entry.hpp"
#include "wire/tokens.hpp"

namespace tropism::wire {
namespace {

namespace json = boost::json;

constexpr std::size_t max_json_depth = 200;

[[noreturn]] void refuse(const std::string& why) { throw Malformed(why, 0, false); }

std::string_view view(const json::string& text) { return {text.data(), text.size()}; }

void set(std::string& text, const json::value& value) {
  if (const json::string* string = value.if_string()) {
    text = view(*string);
  } else {
    text = json::serialize(value);
  }
}

std::string text_of(const json::value& value) {
  std::string text;
  set(text, value);
  return text;
}

template <class Visit>
void for_one_or_each(const json::value* value, Visit visit) {
  if (value == nullptr || value->is_null()) return;
  if (!value->is_array()) return visit(*value);
  for (const json::value& each : value->get_array()) visit(each);
}

void add_parameters(std::vector<Parameter>& parameters, const json::value* value) {
  if (value == nullptr || !value->is_object()) return;
  for (const auto& each : value->get_object()) parameters.push_back({each.key(), text_of(each.value())});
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
  add_parameters(agent.parameters, object->if_contains("parameters"));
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

std::optional<std::int64_t> time_of(const json::value& value) {
  if (const std::optional<std::int64_t> number = integer_of(value)) return number;
  const std::optional<Date> date = read_date(text_of(value));
  return date ? std::optional(date->milliseconds) : std::nullopt;
}

/// One line's object, as it is taken in.
struct Line {
  explicit Line(LogEntry& its_entry) : entry(its_entry), message(its_entry.message) {}

  void read(const json::object& object);

  void event(const json::value& value) {
    const auto* found = std::ranges::find(event_names, value.is_string() ? view(value.get_string()) : "");
    has_event = true;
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
  bool has_event = false;
  bool is_known = false;
  bool is_quoted = false;
  const json::value* syntax = nullptr;
};

using Setter = void (*)(Line&, const json::value&);

template <std::string Message::* member>
void set_field(Line& line, const json::value& value) {
  set(line.message.*member, value);
}

template <std::string LogEntry::* member>
void set_detail(Line& line, const json::value& value) {
  set(line.entry.*member, value);
}

template <std::vector<AgentId> Message::* member>
void set_agents(Line& line, const json::value& value) {
  std::vector<AgentId>& agents = line.message.*member;
  agents.clear();
  for_one_or_each(&value, [&](const json::value& each) { agents.push_back(agent_of(each)); });
}

/// By name, in lower case and without `-`, `_` or `:`.
boost::unordered_flat_map<std::string_view, Setter> make_setters() {
  boost::unordered_flat_map<std::string_view, Setter> setters;
  const auto add = [&](std::initializer_list<std::string_view> names, Setter setter) {
    for (const std::string_view name : names) setters.emplace(name, setter);
  };
  using Value = const json::value&;
  add({"event"}, [](Line& line, Value value) { line.event(value); });
  add({"seq"}, [](Line& line, Value value) {
    if (const std::int64_t seq = integer_of(value).value_or(0); seq > 0)
      line.entry.seq = static_cast<std::uint64_t>(seq);
  });
  add({"time", "timestamp"}, [](Line& line, Value value) { line.entry.time = time_of(value); });
  add({"performative", "act"}, set_field<&Message::performative>);
  add({"sender", "from", "peer", "senderid"}, [](Line& line, Value value) { line.message.sender = agent_of(value); });
  add({"receiver", "receivers", "to", "recipient", "recipients", "receiverid"}, set_agents<&Message::receivers>);
  add({"replyto"}, set_agents<&Message::reply_to>);
  add({"content", "body"}, [](Line& line, Value value) { set(line.message.content.emplace(), value); });
  add({"contenthex"}, [](Line& line, Value value) { line.bytes(value); });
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
  add({"syntax"}, [](Line& line, Value value) { line.syntax = &value; });
  add({"quoted"}, [](Line& line, Value value) { line.is_quoted = value == true; });
  add({"term"}, [](Line& /*line*/, Value /*follows from the content*/) {});
  add({"parameters"}, [](Line& line, Value value) { add_parameters(line.message.parameters, &value); });
  // SPADE keeps the performative and the protocol here.
  add({"metadata"}, [](Line& line, Value value) {
    if (value.is_object()) line.read(value.get_object());
  });
  return setters;
}

void Line::read(const json::object& object) {
  static const auto setters = make_setters();
  for (const auto& field : object) {
    if (field.value().is_null()) continue;
    auto found = setters.find(std::string_view(field.key()));
    if (found == setters.end()) {
      std::string name = lower_case(field.key());
      std::erase_if(name, [](char each) { return each == '-' || each == '_' || each == ':'; });
      found = setters.find(name);
    }
    if (found == setters.end()) {
      message.parameters.push_back({field.key(), text_of(field.value())});
    } else {
      found->second(*this, field.value());
    }
  }
}

Syntax syntax_of(const Line& line) {
  if (line.syntax == nullptr) return line.is_known ? Syntax::tropism : Syntax::unknown;
  if (*line.syntax == "fipa") return Syntax::fipa;
  return *line.syntax == "kqml" ? Syntax::kqml : Syntax::unknown;
}

json::parse_options options() {
  json::parse_options result;
  result.max_depth = max_json_depth;
  result.allow_trailing_commas = true;
  return result;
}

}  // namespace

struct JsonEntryReader::Parser {
  JsonArena<4096> memory;
  json::parser parser{{}, options()};
};

JsonEntryReader::JsonEntryReader() : parser_(std::make_unique<Parser>()) {}
JsonEntryReader::~JsonEntryReader() = default;

bool JsonEntryReader::read(std::string_view text, LogEntry& entry) {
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
  fields.read(value.get_object());
  Message& message = entry.message;
  message.syntax = syntax_of(fields);
  if (entry.kind != EventKind::sent) return true;
  if (message.performative.empty()) {
    if (fields.has_event && !fields.is_known) return false;
    refuse("this message has no \"performative\"");
  }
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
