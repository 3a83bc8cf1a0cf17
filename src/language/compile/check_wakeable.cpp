#include <set>

#include "language/compile/checks.hpp"
#include "language/compile/environments.hpp"

namespace tropism {

namespace {

constexpr std::string_view wake_hint =
    "nothing would wake it when that changes; test it in a branch after a `->`, or use `wait`";

/// Reports each call that leads, through knowledge rules, to something that cannot be watched.
void check_calls(const Compilation& compilation, const RuleSet& rules, const std::vector<Mention>& calls,
                 std::string_view watcher) {
  std::set<const Symbol*> seen;
  for (const Mention& call : calls) {
    for (std::vector pending{call.functor}; !pending.empty();) {
      const Symbol* functor = pending.back();
      pending.pop_back();
      const RuleList* clauses = rules.knowledge(functor);
      if (clauses == nullptr || !seen.insert(functor).second) continue;
      for (const Rule* clause : *clauses) {
        for (const Mention& next : clause->outline->predicates) pending.push_back(next.functor);
        const bool is_bound = clause->condition != nullptr && clause->condition->op == Goal::Op::ask;
        for (const Mention& use : clause->outline->unwakeable) {
          const std::string how =
              is_bound ? "which is bound to a callback"
                       : "as this does through the rule at " + compilation.program.sources.place(clause->span);
          compilation.error(call.span, fmt::format("{} cannot use `{}`, {}", watcher, use.functor->name(), how),
                            std::string(wake_hint));
        }
      }
    }
  }
}

void check_watched(const Compilation& compilation, const RuleSet& rules, const Rule& rule, std::string_view watcher) {
  for (const Mention& use : rule.outline->unwakeable)
    compilation.error(use.span, fmt::format("{} cannot use `{}`", watcher, use.functor->name()),
                      std::string(wake_hint));
  check_calls(compilation, rules, rule.outline->predicates, watcher);
}

}  // namespace

void check_wakeable(const Compilation& compilation, const RuleSet& rules) {
  for (const Rule* trigger : rules.triggers) check_watched(compilation, rules, *trigger, "a trigger's condition");
  for (const Rule* rule : rules.all) {
    check_calls(compilation, rules, rule->outline->awaited, "`await`");
    if (rules.environment && rule->kind == RuleKind::knowledge && is_percept(rule->head.act))
      check_watched(compilation, rules, *rule, "a percept");
  }
}

}  // namespace tropism
