#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <map>

#include "outside/wire/dates.hpp"
#include "outside/wire/string_encoding.hpp"

namespace tropism::wire {
namespace {

bool fits_in_word(char character) {
  return character > ' ' && character <= '~' && character != '(' && character != ')' && character != '"';
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char each) { return static_cast<unsigned char>(each) < 0x80; });
}

/// As JADE understands it, which is the strictest.
bool is_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, fits_in_word) &&
         std::string_view("#0123456789-@:").find(text.front()) == std::string_view::npos;
}

void append_value(std::string& out, std::string_view text, Syntax syntax) {
  const bool is_bare = syntax == Syntax::kqml
                           ? is_one_expression(text, syntax) && !text.starts_with(':') && !text.ends_with('\\')
                           : is_word(text);
  if (is_bare) {
    out += text;
  } else {
    append_string(out, text, syntax);
  }
}

std::string& key(std::string& out, std::string_view name) { return ((out += " :") += name) += ' '; }

bool is_standard(const std::string& name) {
  return name == "sender" || name == "receiver" || name == "receivers" || name == "reply-to" || name == "content" ||
         name.starts_with("x-") || text_field(name) != nullptr;
}

void append_parameter(std::string& out, std::string name, std::string_view value, Syntax syntax) {
  std::ranges::replace_if(name, std::not_fn(fits_in_word), '_');
  if (name.empty()) name = "_";
  if (syntax == Syntax::fipa || is_standard(lower_case(name))) name.insert(0, "X-");
  append_value(key(out, name), value, syntax);
}

void append_parameters(std::string& out, const std::vector<Parameter>& parameters, Syntax syntax) {
  for (const auto& [name, value] : parameters) append_parameter(out, name, value, syntax);
}

void append_agents(std::string& out, std::string_view name, std::string_view collection,
                   const std::vector<AgentId>& agents) {
  if (agents.empty()) return;
  (key(out, name) += '(') += collection;
  for (const AgentId& agent : agents) {
    if (!agent.name.empty()) append_agent_id(out += ' ', agent);
  }
  out += ')';
}

void append_content(std::string& out, const Message& message, Syntax syntax) {
  namespace base64 = boost::beast::detail::base64;
  if (!message.content) return;
  const std::string& content = *message.content;
  // JADE takes the count of a counted string for characters.
  if (message.form == ContentForm::bytes || (syntax == Syntax::fipa && content.ends_with('\\') && !is_ascii(content))) {
    std::string encoded(base64::encoded_size(content.size()), '\0');
    base64::encode(encoded.data(), content.data(), content.size());
    append_string(key(out += " :X-JADE-Encoding Base64", "content"), encoded, syntax);
  } else if (syntax == Syntax::kqml && message.form == ContentForm::expression && is_one_expression(content, syntax)) {
    key(out, "content") += content;
  } else {
    append_string(key(out, "content"), content, syntax);
  }
}

std::string_view nearest_fipa_act(const std::string& act) {
  static const std::map<std::string, std::string_view> nearest{
      {"achieve", "request"},     {"command", "request"},      {"ask-if", "query-if"},
      {"query", "query-if"},      {"ask-one", "query-ref"},    {"ask-all", "query-ref"},
      {"ask-about", "query-ref"}, {"stream-all", "query-ref"}, {"stream-about", "query-ref"},
      {"evaluate", "query-ref"},  {"monitor", "subscribe"},    {"discard", "cancel"},
      {"deny", "disconfirm"},     {"untell", "disconfirm"},    {"sorry", "failure"},
      {"error", "not-understood"}};
  const auto found = nearest.find(act);
  return found == nearest.end() ? "inform" : found->second;
}

void append_fipa_field(std::string& out, const TextField& field, const std::string& value) {
  if (field.member == &Message::reply_by) {
    const std::optional<Date> date = read_date(value);
    if (!date && !is_date_token(value)) return append_parameter(out, "tropism-reply-by", value, Syntax::fipa);
    key(out, field.keyword) += date ? fipa_date(*date) : value;
  } else if (field.member == &Message::protocol && !is_word(value)) {
    append_parameter(out, "tropism-protocol", value, Syntax::fipa);
  } else {
    const bool is_ours = field.member == &Message::protocol && value.starts_with("fipa_");
    append_value(key(out, field.keyword), is_ours ? hyphenated(value) : value, Syntax::fipa);
  }
}

/// A list would be taken for several agents, or for an agent-identifier.
void append_kqml_name(std::string& out, std::string_view name) {
  name.ends_with(')') ? append_string(out, name, Syntax::kqml) : append_value(out, name, Syntax::kqml);
}

void append_kqml_to(std::string& out, const Message& message, std::string_view receiver) {
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) append_value(key(out, name), value, Syntax::kqml);
  };
  const bool is_plain = is_word(message.performative) && lower_case(message.performative) == message.performative;
  (out += '(') += is_plain ? message.performative : "tell";
  if (!message.sender.name.empty()) append_kqml_name(key(out, "sender"), message.sender.name);
  if (!receiver.empty()) append_kqml_name(key(out, "receiver"), receiver);
  if (!message.reply_to.empty()) {
    key(out, "reply-to") += "(set";
    for (const AgentId& agent : message.reply_to) append_kqml_name(out += ' ', agent.name);
    out += ')';
  }
  append_content(out, message, Syntax::kqml);
  for (const TextField& field : text_fields) add(field.keyword, message.*field.member);
  if (!is_plain) add("tropism-act", message.performative);
  append_parameters(out, message.parameters, Syntax::kqml);
  out += ")\n";
}

}  // namespace

void append_agent_id(std::string& out, const AgentId& agent) {
  append_value(out += "(agent-identifier :name ", agent.name, Syntax::fipa);
  if (!agent.addresses.empty()) {
    out += " :addresses (sequence";
    for (const std::string& address : agent.addresses) append_value(out += ' ', address, Syntax::fipa);
    out += ')';
  }
  append_agents(out, "resolvers", "sequence", agent.resolvers);
  append_parameters(out, agent.parameters, Syntax::fipa);
  out += ')';
}

void append_fipa(std::string& out, const Message& message) {
  const std::string act = hyphenated(message.performative);
  (out += '(') += is_fipa_act(act) ? act : nearest_fipa_act(act);
  if (!message.sender.name.empty()) append_agent_id(key(out, "sender"), message.sender);
  append_agents(out, "receiver", "set", message.receivers);
  append_agents(out, "reply-to", "set", message.reply_to);
  append_content(out, message, Syntax::fipa);
  for (const TextField& field : text_fields) {
    if (!(message.*field.member).empty()) append_fipa_field(out, field, message.*field.member);
  }
  if (!is_fipa_act(act)) append_parameter(out, "tropism-act", message.performative, Syntax::fipa);
  append_parameters(out, message.parameters, Syntax::fipa);
  out += ")\n";
}

void append_kqml(std::string& out, const Message& message) {
  if (message.receivers.empty()) append_kqml_to(out, message, "");
  for (const AgentId& receiver : message.receivers) append_kqml_to(out, message, receiver.name);
}

}  // namespace tropism::wire
