// Knowledge rules that also hold in the models of other agents. engine/mind/models.cpp solves them.
#include "language/compile/rule_compiler.hpp"

namespace tropism {

using ast::Form;

void RuleCompiler::check_common(const Expr& expr, bool is_head) {
  const bool is_compound = expr.form == Form::compound;
  const auto is = [&](std::string_view name) { return is_builtin(expr) && expr.text == name; };
  if (is_connective(expr) || is("forall") || (expr.text == "safely" && is_library_call(expr))) {
    for (const Expr& part : expr.args) check_common(part, is_head);
  } else if (is("count") || is("findall")) {
    check_common(expr.args[expr.text == "count" ? 0 : 1], is_head);
  } else if (is_modal(expr) && is_own(expr) && expr.text == "B" && !is_head) {
    check_common(expr.args.back(), false);
  } else if (is_modal(expr) || is("DONE") || is("state") || is("conversation") || is("now") || is("consistent") ||
             is("lookup") || is("entails") || (is_compound && expr.text == "random" && is_library_call(expr))) {
    compilation_.error(expr.span, fmt::format("`{}` cannot stand in a common rule", expr.text),
                       "a model has only what its owner believes, so use plain beliefs and comparisons");
  }
}

const Rule& RuleCompiler::in_models(const ast::Item& item) {
  const Expr& head = item.parts[0];
  const Expr& body = item.parts[1];
  Rule& rule = new_rule(RuleKind::knowledge, {}, item.span);
  patterns_.self_term = patterns_.temporary(head.span);
  world_ = patterns_.temporary(head.span);
  const Term concluded = patterns_.indexed(head);
  // No source text can spell this name.
  const std::string hidden = fmt::format("\xFF{}/{}", concluded.functor()->name(), concluded.arity());
  rule.head.act = patterns_.make(hidden, {patterns_.self_term, world_, concluded});
  patterns_.bind(head, Bound::maybe);
  std::vector<Hoisted> in_head = std::exchange(patterns_.hoisted, {});

  const Expr* first = &body;
  while (first->form == Form::conjunction) first = first->args.data();
  const bool finds_owner =
      first->form == Form::complement || (is_callable(*first) && first->text != "true" && !is_builtin(*first) &&
                                          !is_library_call(*first) && !is_modal(*first));
  rule.condition = goals(Goal::Op::proceed, [&] {
    if (!finds_owner) emit(Goal::Op::modelled, head.span, patterns_.self_term);
    condition(body);
    patterns_.hoisted = std::move(in_head);
    compute_hoisted();
  });
  finish(rule);
  return rule;
}

}  // namespace tropism
