#include <boost/algorithm/hex.hpp>

#include "language/term/print.hpp"
#include "outside/wire/content.hpp"
#include "outside/wire/dates.hpp"
#include "outside/wire/log_entry.hpp"
#include "record/json_lines.hpp"

namespace tropism::wire {
namespace {

void add_or_null(JsonObject& object, std::string_view name, std::string_view text) {
  text.empty() ? object.json(name, "null") : object.text(name, text);
}

std::string json_of(const std::vector<Parameter>& parameters) {
  if (parameters.empty()) return "null";
  std::string text;
  {
    Appender out(text);
    for (const Parameter& parameter : parameters) {
      append_json_string(out << (&parameter == parameters.data() ? '{' : ','), parameter.name);
      append_json_string(out << ':', parameter.value);
    }
  }
  return text + '}';
}

std::string json_of(const std::vector<AgentId>& agents);

std::string json_of(const AgentId& agent) {
  std::string text;
  {
    JsonObject object(text);
    object.text("name", agent.name);
    if (!agent.addresses.empty()) object.texts("addresses", agent.addresses);
    if (!agent.resolvers.empty()) object.json("resolvers", json_of(agent.resolvers));
    if (!agent.parameters.empty()) object.json("parameters", json_of(agent.parameters));
  }
  return text + '}';
}

std::string json_of(const std::vector<AgentId>& agents) {
  if (agents.empty()) return "null";
  std::string text;
  for (const AgentId& agent : agents) (text += text.empty() ? '[' : ',') += json_of(agent);
  return text + ']';
}

void add_party(JsonObject& object, std::string_view name, std::string_view detail, const AgentId& agent) {
  add_or_null(object, name, agent.name);
  if (!agent.addresses.empty() || !agent.resolvers.empty() || !agent.parameters.empty())
    object.json(detail, json_of(agent));
}

void add_content(JsonObject& object, const Message& message) {
  const bool is_bytes = message.content && message.form == ContentForm::bytes;
  if (message.content && (!is_bytes || is_utf8(*message.content))) {
    object.text("content", *message.content);
  } else {
    object.json("content", "null");
  }
  if (is_bytes) object.text("content_hex", boost::algorithm::hex_lower(*message.content));
  if (message.content && message.syntax == Syntax::kqml && message.form == ContentForm::text)
    object.json("quoted", "true");
}

/// What a transcript has no field for. Its own lines get these only where they have a value.
void add_details(JsonObject& object, const Message& message) {
  const bool adds_all = message.syntax != Syntax::tropism;
  for (const TextField& field : std::span(text_fields).subspan(2)) {
    const std::string& value = message.*field.member;
    const std::optional<Date> date = field.member == &Message::reply_by ? read_date(value) : std::nullopt;
    if (adds_all || !value.empty()) add_or_null(object, field.json_name, date ? iso_date(*date) : value);
  }
  if (adds_all || !message.reply_to.empty()) object.json("reply_to", json_of(message.reply_to));
  if (adds_all || !message.parameters.empty()) object.json("parameters", json_of(message.parameters));
}

void append_line(std::string& out, const LogEntry& entry, const AgentId& receiver, std::string_view term) {
  const Message& message = entry.message;
  JsonObject object(out);
  object.text("event", name_of(entry.kind));
  entry.time ? object.number("time", *entry.time) : object.json("time", "null");
  object.number("seq", entry.seq);
  add_or_null(object, "conversation", message.conversation);
  add_or_null(object, "protocol", message.protocol);
  add_party(object, "sender", "sender_id", message.sender);
  add_party(object, "receiver", "receiver_id", receiver);
  object.text("performative", message.performative);
  add_content(object, message);
  add_or_null(object, "state", entry.state);
  if (message.syntax != Syntax::tropism) {
    constexpr std::array<std::string_view, 4> names{"tropism", "fipa", "kqml", "unknown"};
    add_or_null(object, "term", term);
    object.text("syntax", names.at(static_cast<std::size_t>(message.syntax)));
  }
  add_details(object, message);
  object.end();
}

}  // namespace

void append_json_lines(std::string& out, Terms& terms, const LogEntry& entry) {
  if (entry.kind != EventKind::sent) return append_json_line(out, event_of(entry));
  const Message& message = entry.message;
  const bool has_term = message.content && message.syntax != Syntax::tropism;
  const std::string term = has_term ? to_string(content_of(terms, message)) : "";
  if (message.receivers.empty()) append_line(out, entry, {}, term);
  for (const AgentId& receiver : message.receivers) append_line(out, entry, receiver, term);
}

}  // namespace tropism::wire
