#include "language/compile/queries.hpp"

#include "language/compile/rule_compiler.hpp"
#include "language/syntax/parse.hpp"

namespace tropism {

Queries::Queries(Program& program)
    : parsed_(parse_again(program, diagnostics_)),
      compilation_{program, &diagnostics_, hidden_in(parsed_, program)},
      parameters_(compilation_, parsed_) {}

const Rule& Queries::compile(const std::string& text, const Language& language) {
  if (const auto known = known_.find({text, &language}); known != known_.end()) return *known->second;
  Program& program = compilation_.program;
  diagnostics_ = {};
  const std::size_t first_goal = program.store.goals.size();
  const auto asked = parse_expression(program.sources, program.sources.add({"the query", text, false}), diagnostics_);
  const Rule* query =
      asked
          ? &RuleCompiler(compilation_, parameters_, language, nullptr).query("the query", asked->span, nullptr, *asked)
          : nullptr;
  if (query == nullptr || diagnostics_.failed()) throw CompileError(program.sources, diagnostics_);
  for (std::size_t index = first_goal; index < program.store.goals.size(); ++index) {
    const Goal& goal = program.store.goals[index];
    for (const Term part : {goal.a, goal.b, goal.c}) hold(part);
  }
  for (const Slot& slot : query->outline->slots) hold(slot.name);
  return *(known_[{text, &language}] = query);
}

void Queries::hold(Term pattern) {
  std::vector<Term>& held = compilation_.program.held;
  for (std::vector pending{pattern}; !pending.empty();) {
    const Term term = pending.back();
    pending.pop_back();
    if (term.is_ground()) held.push_back(term);
    if (term.tag() == Term::Tag::slot) held.emplace_back(term.slot_name());
    if (!term.is_open() && term.tag() != Term::Tag::computed) continue;
    held.emplace_back(term.node()->functor);
    pending.insert(pending.end(), term.args().begin(), term.args().end());
  }
}

}  // namespace tropism
