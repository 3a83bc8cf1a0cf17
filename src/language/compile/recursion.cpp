// Finds the knowledge rules that recurse over data, so that the solver can table them.
#include <algorithm>
#include <map>
#include <set>

#include "language/compile/rule_set.hpp"

namespace tropism {
namespace {

using Group = std::set<const Symbol*>;
using Calls = std::map<const Symbol*, Group>;

bool passes_along(Term term) { return !term.is_open() && term.tag() != Term::Tag::computed; }
bool has_flat_arguments(Term literal) { return std::ranges::all_of(literal.args(), passes_along); }

/// Whether a rule only passes values along, and makes no new ones. Then its answers are finite.
bool is_flat(const Rule& rule, const Group& group) {
  const Goal* first = rule.condition;
  // A rule that begins by asking its own question again can never add anything, and stays the mistake that it is.
  if (first != nullptr && first->op == Goal::Op::literal && first->a.functor() == rule.head.act.functor() &&
      std::ranges::equal(first->a.args(), rule.head.act.args()))
    return false;
  std::set<const Goal*> seen{nullptr};
  for (std::vector pending{first}; !pending.empty();) {
    const Goal* goal = pending.back();
    pending.pop_back();
    if (!seen.insert(goal).second) continue;
    const bool makes_values =
        (goal->op == Goal::Op::function && goal->function->has_result) || goal->op == Goal::Op::random ||
        (goal->op == Goal::Op::equal && !(passes_along(goal->a) && passes_along(goal->b))) ||
        (goal->op == Goal::Op::literal && group.contains(goal->a.functor()) && !has_flat_arguments(goal->a));
    if (makes_values) return false;
    pending.insert(pending.end(), {goal->next, goal->inner, goal->other});
  }
  return has_flat_arguments(rule.head.act);
}

Group reached_from(const Symbol* start, const Calls& calls) {
  Group reached;
  for (std::vector pending{start}; !pending.empty();) {
    const auto found = calls.find(pending.back());
    pending.pop_back();
    if (found == calls.end()) continue;
    std::ranges::copy_if(found->second, std::back_inserter(pending),
                         [&](const Symbol* next) { return reached.insert(next).second; });
  }
  return reached;
}

}  // namespace

void RuleSet::find_recursion() {
  Calls calls;
  Calls callers;
  for (const Rule* rule : all) {
    if (rule->kind != RuleKind::knowledge) continue;
    for (const Mention& call : rule->outline->predicates) {
      if (knowledge(call.functor) == nullptr) continue;
      calls[rule->head.act.functor()].insert(call.functor);
      callers[call.functor].insert(rule->head.act.functor());
    }
  }
  Group judged;
  for (const auto& [predicate, ignored] : calls) {
    if (judged.contains(predicate) || !callers.contains(predicate)) continue;
    Group group = reached_from(predicate, calls);
    if (!group.contains(predicate)) continue;
    std::erase_if(group,
                  [above = reached_from(predicate, callers)](const Symbol* member) { return !above.contains(member); });
    const bool tabled = std::ranges::all_of(group, [&](const Symbol* member) {
      return std::ranges::all_of(*knowledge(member), [&](const Rule* rule) { return is_flat(*rule, group); });
    });
    for (const Symbol* member : group) {
      find(knowledge_, member->hash)->tabled = tabled;
      if (const Symbol* hidden = common(member)) find(knowledge_, hidden->hash)->tabled = tabled;
    }
    judged.merge(group);
  }
}

}  // namespace tropism
