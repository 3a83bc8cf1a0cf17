#include "cli/names.hpp"

#include "compile/program.hpp"
#include "term/print.hpp"

namespace tropism::cli {

std::string agent_label(const std::string& typed) {
  if (typed.empty()) return typed;
  try {
    const auto program =
        compile_program({{{"name", "param name = 0. agent $name { }", false}}, {0}, {"name=" + typed}});
    return to_string(program->families.front().names.front());
  } catch (const CompileError&) {
    return typed;
  }
}

std::string conversation_name(std::string typed) {
  // As the content of a message, it is printed in quotes.
  if (typed.size() > 2 && typed.front() == '\'' && typed.back() == '\'') typed = typed.substr(1, typed.size() - 2);
  const std::size_t colon = typed.rfind(':');
  return colon == std::string::npos ? typed : agent_label(typed.substr(0, colon)) + typed.substr(colon);
}

}  // namespace tropism::cli
