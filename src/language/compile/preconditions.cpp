// The conditions that an ACL puts on a sender's mind. engine/runtime/sincerity.cpp tests them.
#include <algorithm>

#include "language/compile/rule_compiler.hpp"

namespace tropism {

using ast::Form;

bool RuleCompiler::is_knows(const Expr& expr) const {
  return in_precondition_ && expr.form == Form::compound && expr.text == "knows" && expr.args.size() == 1;
}

bool RuleCompiler::is_lately(const Expr& expr) const {
  return in_precondition_ && !compilation_.program.is_first_edition && expr.form == Form::compound &&
         expr.text == "lately" && expr.args.size() == 1;
}

Precondition RuleCompiler::precondition(const ast::Precondition& declared) {
  const Expr& act = declared.act();
  Rule& rule = new_rule(RuleKind::query, "the precondition of " + act.text, declared.span);
  const auto part = [&](std::size_t index) {
    return index < act.args.size() ? patterns_.pattern(act.args[index]) : Term::anonymous();
  };
  rule.head.is_message = true;
  rule.head.act = terms_.atom(act.text);
  rule.head.receiver = part(0);
  rule.head.content = part(1);
  rule.head.protocol = part(2);
  if (act.args.size() == 3) check_protocol(act.args[2], rule.head.protocol);
  if (&act != &declared.head) rule.head.conversation = patterns_.pattern(declared.head.args[1]);
  patterns_.bind(declared.head);

  in_precondition_ = true;
  std::vector<const Expr*> conjuncts;
  const bool holds_lately = is_lately(declared.condition);
  flatten(holds_lately ? std::span(declared.condition.args) : std::span(&declared.condition, 1), conjuncts);
  const auto known = std::ranges::stable_partition(conjuncts, [&](const Expr* each) { return !is_knows(*each); });
  rule.condition = goals(Goal::Op::solved, [&] { conjunction({conjuncts.begin(), known.begin()}); });
  Precondition made{.rule = &rule, .holds_lately = holds_lately};
  for (const Expr* knows : known) made.known.push_back(patterns_.value(knows->args[0]));
  finish(rule);
  return made;
}

}  // namespace tropism
