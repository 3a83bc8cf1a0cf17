#include <set>

#include "language/compile/checks.hpp"
#include "language/compile/walk.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

void check_spawn(const Compilation& compilation, Term act, Span span) {
  const Term name = act.arg(0);
  const Term plan = act.arg(1);
  if (plan.arity() > 0 || plan.tag() == Term::Tag::computed) {
    compilation.error(span, fmt::format("a plan takes no arguments, so `{}` can never be spawned", brief(plan)),
                      "write `spawn(Name, plan)`; put the values in the name, as in `spawn(worker(3), worker)`, and "
                      "read them there with `self = worker(N)`, or send them in a message");
  } else if (name.sense() == Sense::cons || name.sense() == Sense::nil ||
             name == compilation.program.terms.atom("allother")) {
    compilation.error(span, fmt::format("`{}` cannot name an agent, so this `spawn` always fails", brief(name)),
                      "spawn one at a time: `each (member(Name, Names) -> I(spawn(Name, plan)))`");
  }
}

void check_spawns(const Compilation& compilation, const Rule& outermost) {
  if (outermost.outline->spawns.empty()) return;
  for (const Rule* rule : with_nested(outermost)) {
    for (const Effect& effect : rule->effects) {
      if (effect.intent != nullptr && effect.intent->kind == ActKind::spawn)
        check_spawn(compilation, effect.intent->act, effect.span);
    }
  }
}

}  // namespace

void check_new_program(Program& program, Diagnostics& diagnostics) {
  const Compilation compilation{program, &diagnostics};
  std::set<const Rule*> seen;
  for (const RuleSet& rules : program.rule_sets) {
    for (const Rule* rule : rules.all) {
      if (compilation.is_shipped(rule->span) || program.sources.is_derived(rule->span) || !seen.insert(rule).second)
        continue;
      check_spawns(compilation, *rule);
      check_contents(compilation, *rules.language, *rule);
    }
  }
}

}  // namespace tropism
