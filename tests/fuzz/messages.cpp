// Logs in FIPA's string encoding, and in KQML.
#include "fuzz/properties.hpp"
#include "fuzz/seeds.hpp"
#include "outside/wire/string_encoding.hpp"

namespace tropism::fuzz {
namespace {

template <wire::LogForm form>
void run(std::string_view input) {
  check_log(input, form);
  // Left to itself, the reader tries both.
  if (input.size() % 4 == 0 && input.starts_with('(')) check_log(input, wire::LogForm::unknown);
}

template <wire::Syntax syntax, auto append>
Seeds seeds() {
  Seeds all = literals("(");
  for (const wire::Message& message : sample_messages(syntax)) append(all.emplace_back(), message);
  return all;
}

}  // namespace

const Target fipa_target{"fipa", run<wire::LogForm::fipa>, seeds<wire::Syntax::fipa, wire::append_fipa>, "messages",
                         1024};
const Target kqml_target{"kqml", run<wire::LogForm::kqml>, seeds<wire::Syntax::kqml, wire::append_kqml>, "messages",
                         1024};

}  // namespace tropism::fuzz
