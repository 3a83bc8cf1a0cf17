// The first byte picks the syntax and the act, and the rest is the content.
#include "fuzz/properties.hpp"
#include "fuzz/seeds.hpp"
#include "outside/wire/content.hpp"

namespace tropism::fuzz {
namespace {

constexpr std::array acts{"inform", "request", "agree", "propose"};

void run(std::string_view input) {
  if (input.empty() || !wire::is_utf8(input.substr(1))) return;
  const auto choice = static_cast<unsigned char>(input[0]);
  wire::Message message;
  message.syntax = choice % 2 == 0 ? wire::Syntax::fipa : wire::Syntax::kqml;
  message.performative = acts.at(choice / 2 % acts.size());
  message.sender.name = "a@here";
  message.receivers = {{"b@there"}, {"c"}};
  message.content = input.substr(1);
  message.form = wire::ContentForm::expression;
  Terms terms;
  const Term content = wire::content_of(terms, message);
  check_printing(terms, content);
  check_content(terms, message, content);
}

Seeds seeds() {
  Seeds all = literals("(");
  for (const wire::Message& message : sample_messages(wire::Syntax::fipa)) all.push_back(message.content.value_or(""));
  unsigned choice = 0;
  for (std::string& seed : all) seed.insert(0, 1, static_cast<char>('0' + (++choice % 8)));
  return all;
}

}  // namespace

const Target sl_target{"sl", run, seeds, "messages", 512};

}  // namespace tropism::fuzz
