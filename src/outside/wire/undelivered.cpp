#include "outside/wire/undelivered.hpp"

#include "outside/wire/tokens.hpp"

namespace tropism::wire {

bool is_failure_of_ams(const Message& message) {
  return message.performative == "failure" && same_but_for_case(local_name(message.sender.name), "ams");
}

/// JADE does not escape the reason, so the whole may not parse.
std::string lost_receiver(const Message& message) try {
  if (!is_failure_of_ams(message) || !message.content) return {};
  const std::size_t error = lower_case(*message.content).find("(mts-error");
  if (error == std::string::npos) return {};
  Tokens tokens(std::string_view(*message.content).substr(error), Syntax::fipa);
  while (!tokens.next().is_word(":name")) continue;
  return tokens.value(tokens.next());
} catch (const Malformed&) {
  return {};
}

}  // namespace tropism::wire
