#include "outside/wire/message.hpp"

#include <algorithm>

#include "base/unicode.hpp"

namespace tropism::wire {
namespace {

char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter; }

std::string replaced(std::string_view name, char old, char fresh) {
  std::string result(name);
  std::ranges::replace(result, old, fresh);
  return result;
}

}  // namespace

std::optional<std::string> take_parameter(Message& message, std::string_view name) {
  const auto found = std::ranges::find_if(message.parameters,
                                          [&](const Parameter& each) { return same_but_for_case(each.name, name); });
  if (found == message.parameters.end()) return std::nullopt;
  std::string value = std::move(found->value);
  message.parameters.erase(found);
  return value;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

bool same_but_for_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lower, lower);
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const syntax::Character character = syntax::first_character(text);
    if (!character.valid) return false;
    text.remove_prefix(character.length);
  }
  return true;
}

std::string hyphenated(std::string_view name) { return replaced(name, '_', '-'); }
std::string underscored(std::string_view name) { return replaced(name, '-', '_'); }
std::string_view local_name(std::string_view name) { return name.substr(0, name.find('@')); }

bool is_fipa_act(std::string_view performative) {
  constexpr auto acts = std::to_array<std::string_view>(
      {"accept-proposal", "agree",        "cancel",           "cfp",        "confirm",        "disconfirm",
       "failure",         "inform",       "inform-if",        "inform-ref", "not-understood", "propagate",
       "propose",         "proxy",        "query-if",         "query-ref",  "refuse",         "reject-proposal",
       "request",         "request-when", "request-whenever", "subscribe"});
  return std::ranges::binary_search(acts, performative);
}

}  // namespace tropism::wire
