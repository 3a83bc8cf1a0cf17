// Finds each `findall` whose list is only measured, as in `findall(P, sale(_, P), L) & sum(L, S)`.
#include "language/compile/rule_compiler.hpp"
#include "language/compile/walk.hpp"

namespace tropism {
namespace {

bool is_same_slot(Term pattern, Term slot) {
  return pattern.tag() == Term::Tag::slot && pattern.slot_index() == slot.slot_index();
}

Goal::ListUse use_of(const Rule& outermost, Term list) {
  int uses = 0;
  int measures = 0;
  bool has_sum = false;
  for (const Rule* rule : with_nested(outermost)) {
    for (const Term pattern : patterns_of(*rule)) {
      for_each_part(pattern, [&](Term part) {
        uses += is_same_slot(part, list) ? 1 : 0;
        if (part.tag() != Term::Tag::computed || !is_same_slot(part.arg(0), list)) return;
        const std::string_view function = part.node()->functor->name();
        measures += function == "sum" || function == "length" ? 1 : 0;
        has_sum = has_sum || function == "sum";
      });
    }
    for (const Goal* goal : goals_of(*rule)) {
      const bool is_measure = goal->op >= Goal::Op::length && goal->op <= Goal::Op::sum && is_same_slot(goal->b, list);
      const bool tests_empty =
          goal->op == Goal::Op::unequal && is_same_slot(goal->a, list) && goal->b.sense() == Sense::nil;
      measures += is_measure || tests_empty ? 1 : 0;
      has_sum = has_sum || (is_measure && goal->op == Goal::Op::sum);
    }
  }
  if (uses != measures + 1) return Goal::ListUse::whole;
  return has_sum ? Goal::ListUse::summed : Goal::ListUse::measured;
}

}  // namespace

void RuleCompiler::find_measured_lists(const Rule& rule) {
  constexpr std::size_t most = 16;
  for (Goal* goal : std::span(findalls_).first(std::min(findalls_.size(), most))) {
    if (goal->a.tag() == Term::Tag::slot) goal->list_use = use_of(rule, goal->a);
  }
}

}  // namespace tropism
