// An environment's `percept` rules become conditions that can be watched for one inhabitant.
#include <algorithm>

#include "language/compile/rule_compiler.hpp"

namespace tropism {

using ast::Form;

namespace {

using Known = std::set<std::string_view>;

bool has_known(const ast::Expr& expr, const Known& known) {
  return std::ranges::any_of(known, [&](std::string_view name) { return mentions(expr, name); });
}

void learn(const ast::Expr& expr, Known& known) {
  for_each_variable(expr, [&](const ast::Expr& variable) {
    if (variable.text != "_") known.insert(variable.text);
  });
}

bool has_arithmetic(const ast::Expr& expr) {
  return is_arithmetic(expr) || std::ranges::any_of(expr.args, has_arithmetic);
}

}  // namespace

/// Puts first the lookups that lead on from the perceiver. In `fire(Room) & in(Who, Room)`, each inhabitant then
/// watches its own room, and not all fires.
void RuleCompiler::start_at_perceiver(const Expr& who, std::vector<const Expr*>& goals, const RuleSet& rules) {
  const auto is_stored = [&](const Expr* goal) {
    return is_callable(*goal) && !is_modal(*goal) && !is_builtin(*goal) && !is_library_call(*goal) &&
           !has_arithmetic(*goal) && rules.knowledge(terms_.symbol(goal->text, goal->args.size())) == nullptr;
  };
  const auto end = std::ranges::find_if_not(
      goals, [&](const Expr* goal) { return is_stored(goal) || (is_comparison(*goal) && goal->form != Form::equal); });
  Known known;
  learn(who, known);
  for (auto at = goals.begin(); at != end; ++at) {
    const auto keyed =
        std::find_if(at, end, [&](const Expr* goal) { return is_stored(goal) && has_known(*goal, known); });
    if (keyed != end && is_stored(*at)) std::rotate(at, keyed, keyed + 1);
    learn(**at, known);
  }
}

const Rule& RuleCompiler::percept(const ast::Item* item, const RuleSet& rules) {
  Rule& rule = new_rule(RuleKind::query, "a percept", item != nullptr ? item->span : rules.span);
  const Term who = patterns_.temporary(rule.span);
  const Term what = patterns_.temporary(rule.span);
  rule.named = {what.slot_index()};
  rule.condition = goals(Goal::Op::solved, [&] {
    if (item == nullptr) {
      emit(Goal::Op::mirror, rule.span, patterns_.make("percept", {who, what}));
      return;
    }
    const Expr& head = item->parts[0];
    emit(Goal::Op::equal, head.span, patterns_.indexed(head.args[0]), who);
    patterns_.bind(head.args[0]);
    std::vector<Hoisted> in_head = std::exchange(patterns_.hoisted, {});
    std::vector<const Expr*> body;
    flatten(std::span(item->parts).subspan(1), body);
    start_at_perceiver(head.args[0], body, rules);
    conjunction(std::move(body));
    patterns_.hoisted = std::move(in_head);
    compute_hoisted();
    emit(Goal::Op::equal, head.span, what, patterns_.value(head.args[1]));
  });
  finish(rule);
  find_measured_lists(rule);
  return rule;
}

}  // namespace tropism
