#include "fuzz/properties.hpp"
#include "fuzz/seeds.hpp"
#include "language/compile/read_term.hpp"

namespace tropism::fuzz {
namespace {

void run(std::string_view input) {
  Terms terms;
  Term read;
  try {
    read = read_term(terms, input, terms.atom("me"));
  } catch (const InputError&) {
    return;
  }
  check_printing(terms, read);
  wire::Message message;
  message.syntax = input.size() % 2 == 0 ? wire::Syntax::fipa : wire::Syntax::kqml;
  message.performative = "agree";
  message.sender.name = "a";
  check_content(terms, message, read);
}

Seeds seeds() {
  Seeds all = literals("");
  for (const wire::Message& message : sample_messages(wire::Syntax::tropism))
    all.push_back(message.content.value_or(""));
  return all;
}

}  // namespace

const Target term_target{"term", run, seeds, "language", 512};

}  // namespace tropism::fuzz
