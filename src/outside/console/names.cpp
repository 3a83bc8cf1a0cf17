#include "outside/console/names.hpp"

#include <charconv>

#include "language/compile/program.hpp"
#include "language/term/print.hpp"
#include "record/conversation_id.hpp"

namespace tropism {
namespace {

/// The term as a run would print it, read by the language's own parser.
std::optional<std::string> respelt(const std::string& typed) {
  try {
    const auto program =
        compile_program({{{"name", "param name = 0. agent $name { }", false}}, {0}, {"name=" + typed}});
    return to_string(program->families.front().names.front());
  } catch (const CompileError&) {
    return std::nullopt;
  }
}

}  // namespace

std::string agent_label(const std::string& typed) {
  if (typed.empty()) return typed;
  if (const auto label = respelt(typed)) return *label;
  // The shell has taken the quotes off `'Big Shop'`.
  Terms terms;
  return to_string(terms.atom(typed));
}

std::string conversation_name(std::string typed) {
  // As the content of a message, it is printed in quotes.
  if (typed.size() > 2 && typed.front() == '\'' && typed.back() == '\'') typed = typed.substr(1, typed.size() - 2);
  const std::optional<ConversationId> id = ConversationId::read(typed);
  return id ? ConversationId{agent_label(std::string(id->initiator)), id->number}.text() : typed;
}

std::optional<std::uint64_t> whole_number(const std::string& typed) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(typed.data(), typed.data() + typed.size(), number);
  return error == std::errc{} && end == typed.data() + typed.size() ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> duration(const std::string& typed) {
  const auto milliseconds = whole_number(respelt(typed).value_or(""));
  const bool has_unit = !typed.empty() && std::string_view("smhd").find(typed.back()) != std::string_view::npos;
  return milliseconds && has_unit ? std::optional(static_cast<std::int64_t>(*milliseconds)) : std::nullopt;
}

}  // namespace tropism
