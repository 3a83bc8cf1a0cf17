#include <set>

#include "language/compile/checks.hpp"

namespace tropism {

namespace {

std::string complaint(const Compilation& compilation, const Rule& clause, const Mention& use) {
  const bool is_bound = clause.condition != nullptr && clause.condition->op == Goal::Op::ask;
  return fmt::format("a trigger's condition cannot use `{}`, {}", use.functor->name(),
                     is_bound ? "which is bound to a callback"
                              : "as this does through the rule at " + compilation.program.sources.place(clause.span));
}

}  // namespace

void check_wakeable(const Compilation& compilation, const RuleSet& rules) {
  const std::string hint =
      "nothing would wake the trigger when it changes; test it in a branch after the `->`, or use `wait`";
  for (const Rule* trigger : rules.triggers) {
    for (const Mention& use : trigger->outline->unwakeable) {
      compilation.error(use.span, fmt::format("a trigger's condition cannot use `{}`", use.functor->name()), hint);
    }
    std::set<const Symbol*> seen;
    for (const Mention& call : trigger->outline->predicates) {
      for (std::vector pending{call.functor}; !pending.empty();) {
        const Symbol* functor = pending.back();
        pending.pop_back();
        const RuleList* clauses = rules.knowledge(functor);
        if (clauses == nullptr || !seen.insert(functor).second) continue;
        for (const Rule* clause : *clauses) {
          for (const Mention& next : clause->outline->predicates) pending.push_back(next.functor);
          for (const Mention& use : clause->outline->unwakeable) {
            compilation.error(call.span, complaint(compilation, *clause, use), hint);
          }
        }
      }
    }
  }
}

}  // namespace tropism
