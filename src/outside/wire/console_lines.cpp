#include "outside/wire/console_lines.hpp"

#include <algorithm>
#include <charconv>

#include "outside/wire/scanning.hpp"
#include "outside/wire/string_encoding.hpp"
#include "outside/wire/xml_encoding.hpp"

namespace tropism::wire {
namespace {

/// Enough to tell by. It keeps the work on a line of many brackets linear.
constexpr std::size_t line_glance = 512;

std::string_view after_space(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(white_space), text.size()));
}

bool is_in_name(char character) {
  return (character >= '0' && character <= '9') || ((character | ' ') >= 'a' && (character | ' ') <= 'z') ||
         character == '-' || character == '_';
}

/// The name that begins the text.
std::string_view name_in(std::string_view text) {
  text = text.substr(0, line_glance);
  return {text.begin(), std::ranges::find_if_not(text, is_in_name)};
}

bool is_parameter(std::string_view name) {
  const std::string lower = lower_case(name);
  return lower == "sender" || lower == "receiver" || lower == "receivers" || lower == "content" ||
         lower == "reply-to" || lower.starts_with("x-") || text_field(lower) != nullptr;
}

bool begins_expression(std::string_view text, bool is_first) {
  const std::string_view inside = after_space(text.substr(1));
  const std::string_view head = inside.substr(0, inside.find_first_of(" \t\r\n()"));
  const std::string_view tail = inside.substr(head.size());
  const std::string_view rest = after_space(tail);
  if (rest.starts_with(':') && is_parameter(name_in(rest.substr(1))))
    return !head.empty() && !same_but_for_case(head, "agent-identifier");
  const bool is_act = is_fipa_act(lower_case(head));
  const bool is_cut = rest.empty() || tail.substr(0, tail.size() - rest.size()).find_first_of("\r\n") != none;
  if (!is_first) return is_act && (rest.starts_with(':') || is_cut);
  if (same_but_for_case(head, "agent-identifier") || same_but_for_case(head, "set")) return false;
  if (is_act || is_cut || head.starts_with(':') || rest.starts_with(':')) return true;
  // `(eos)` is one, but not the `(venv)` of a prompt.
  const std::size_t next = rest.find_first_not_of(" \t", 1);
  return rest.starts_with(')') && (next == none || std::string_view("\r\n(;").find(rest[next]) != none);
}

bool is_json_field(std::string_view name) {
  const std::string lower = lower_case(name);
  return lower == "performative" || lower == "act" || lower == "sender" || lower == "receiver" || lower == "receivers";
}

bool is_piece(std::string_view text, std::size_t at) {
  const std::string_view name = name_in(text.substr(at + 1));
  const std::string_view rest = text.substr(at + 1 + name.size(), line_glance);
  if (text[at] == ':') {
    if (name == "fipa-message") return true;
    // Python logs as `INFO:root:sender started`.
    return is_parameter(name) && (at == 0 || !is_in_name(text[at - 1]) || after_space(rest).starts_with("(agent-id"));
  }
  if (text[at] == '<') {
    const std::string_view tag = name.empty() && rest.starts_with('/') ? name_in(rest.substr(1)) : name;
    return tag == "fipa-message" || tag == "ACLMessage" || tag == "agent-identifier";
  }
  // Its quotes may be escaped, inside another object's string.
  const std::string_view closed = rest.substr(rest.starts_with('\\') ? 1 : 0);
  return is_json_field(name) && closed.starts_with(text[at]) && after_space(closed.substr(1)).starts_with(':');
}

std::optional<std::size_t> take_number_line(std::string_view& text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view rest(end, text.data() + text.size());
  text = after_space(rest);
  const bool ends_line = rest.substr(0, rest.size() - text.size()).find_first_of("\r\n") != none;
  return error == std::errc{} && ends_line ? std::optional(number) : std::nullopt;
}

}  // namespace

bool begins_message(std::string_view text, bool is_first) {
  text = text.substr(0, line_glance);
  if (text.starts_with('(')) return begins_expression(text, is_first);
  if (!text.starts_with('{')) return begins_xml_message(text);
  const std::string_view inside = after_space(text.substr(1));
  return inside.starts_with('"') && (is_first || find_piece_of_message(text.substr(0, text.find_first_of("\r\n"))) ||
                                     text[1] == '\r' || text[1] == '\n');
}

std::optional<std::size_t> find_piece_of_message(std::string_view text) {
  constexpr std::string_view signs = ":<\"'";
  for (std::size_t at = text.find_first_of(signs); at != none; at = text.find_first_of(signs, at + 1)) {
    if (is_piece(text, at)) return at;
  }
  return std::nullopt;
}

bool has_time_of_day(std::string_view text) {
  const auto fits = [](char written, char wanted) {
    return wanted == ':' ? written == ':' : written >= '0' && written <= '9';
  };
  return !std::ranges::search(text, std::string_view("0:00:00"), fits).empty();
}

std::optional<std::size_t> length_of_queue(std::string_view text) {
  const std::optional<std::size_t> count = take_number_line(text);
  text = after_space(text.substr(std::min(text.find_first_of("\r\n"), text.size())));
  const bool has_heading = take_number_line(text).value_or(2) < 2 && take_number_line(text) && text.starts_with('(');
  return has_heading ? count : std::nullopt;
}

}  // namespace tropism::wire
