#include "outside/wire/log_entry.hpp"

#include <charconv>

#include "language/term/print.hpp"
#include "outside/wire/content.hpp"
#include "outside/wire/short_forms.hpp"

namespace tropism::wire {
namespace {

constexpr std::string_view no_protocol = "no_protocol";

template <class Number>
std::optional<Number> take_number(Message& message, std::string_view name) {
  const std::string text = take_parameter(message, name).value_or("");
  Number number = 0;
  const bool is_number = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc{};
  return is_number ? std::optional(number) : std::nullopt;
}

}  // namespace

Event event_of(const LogEntry& entry) {
  const Message& message = entry.message;
  Event event;
  event.kind = entry.kind;
  event.time = entry.time.value_or(0);
  event.seq = entry.seq;
  event.agent = entry.agent;
  event.conversation = message.conversation;
  event.protocol = message.protocol;
  event.sender = message.sender.name;
  if (!message.receivers.empty()) event.receiver = message.receivers.front().name;
  event.performative = message.performative;
  if (message.content) event.content = *message.content;
  event.state = entry.state;
  event.text = entry.text;
  return event;
}

void assign(LogEntry& entry, const Event& event) {
  Message& message = entry.message;
  message.syntax = Syntax::tropism;
  entry.kind = event.kind;
  entry.time = event.time;
  entry.seq = event.seq;
  entry.agent = event.agent;
  message.conversation = event.conversation;
  message.protocol = event.protocol;
  message.sender.name = event.sender;
  if (!event.receiver.empty()) message.receivers.push_back({std::string(event.receiver)});
  message.performative = event.performative;
  if (!event.content.empty()) message.content = event.content;
  entry.state = event.state;
  entry.text = event.text;
}

void set_time(LogEntry& entry, Date date) {
  entry.time = date.milliseconds;
  entry.has_zone = date.has_zone;
}

void clear(LogEntry& entry) {
  Message& message = entry.message;
  entry.kind = EventKind::sent;
  entry.seq = 0;
  entry.time.reset();
  entry.has_zone = true;
  entry.lacks_events = false;
  for (std::string* text : {&entry.agent, &entry.state, &entry.text, &message.performative}) text->clear();
  for (const TextField& field : text_fields) (message.*field.member).clear();
  message.sender = {};
  message.receivers.clear();
  message.reply_to.clear();
  message.parameters.clear();
  message.content.reset();
  message.form = ContentForm::text;
}

Message on_the_wire(Terms& terms, const LogEntry& entry, Syntax syntax) {
  Message message = entry.message;
  if (entry.time) message.parameters.push_back({"tropism-time", std::to_string(*entry.time)});
  if (message.syntax != Syntax::tropism) return message;
  message.syntax = syntax;
  message.performative = hyphenated(message.performative);
  message.protocol = message.protocol == no_protocol ? "" : hyphenated(message.protocol);
  message.parameters.push_back({"tropism-seq", std::to_string(entry.seq)});
  if (!entry.state.empty()) message.parameters.push_back({"tropism-state", entry.state});
  if (message.content) set_content(terms, message, *message.content, entry.state);
  return message;
}

void restore(Terms& terms, LogEntry& entry) {
  Message& message = entry.message;
  if (const auto time = take_number<std::int64_t>(message, "tropism-time")) set_time(entry, {*time});
  const auto seq = take_number<std::uint64_t>(message, "tropism-seq");
  if (!seq) return;
  entry.seq = *seq;
  entry.lacks_events = true;
  entry.state = take_parameter(message, "tropism-state").value_or("");
  if (message.language != own_language || message.form == ContentForm::bytes)
    message.content = to_string(content_of(terms, message));
  if (take_parameter(message, short_form_mark)) message.reply_to.clear();
  message.form = ContentForm::text;
  message.language.clear();
  message.syntax = Syntax::tropism;
  message.performative = underscored(message.performative);
  message.protocol = message.protocol.empty() ? std::string(no_protocol) : underscored(message.protocol);
}

}  // namespace tropism::wire
