// An act that is written without its `I(…)` is a belief like any other, so the program runs and does nothing.
#include "language/compile/patterns.hpp"
#include "tools/check/checks.hpp"
#include "tools/check/predicate.hpp"

namespace tropism::check {
namespace {

using ast::Expr;
using ast::Form;

/// As in Jason or Prolog.
bool means_failure(const Predicate& predicate) {
  return predicate.arity == 0 && (predicate.name == "fail" || predicate.name == "false");
}

bool is_act(const RuleSet& rules, const Predicate& predicate, const std::set<Predicate>& stated) {
  const auto& [form, name, arity] = predicate;
  if (form != Sense::plain) return false;
  return (name == "print" && arity > 0) || (name == "wait" && arity == 1) || (name == "stop" && arity == 0) ||
         (name == "spawn" && arity == 2) || ((name == "fail" || name == "await") && arity == 1) ||
         means_failure(predicate) || stated.contains({Sense::done, name, arity}) ||
         ((arity == 2 || arity == 3) && rules.language->has_performative(name));
}

void erase_mentioned(std::set<Predicate>& acts, const Expr& expr) {
  if (is_callable(expr)) acts.erase({Sense::plain, expr.text, expr.args.size()});
  for (const Expr& arg : expr.args) erase_mentioned(acts, arg);
}

/// The acts that some agent believes, and that nothing tests.
std::set<Predicate> believed_acts(const Review& review) {
  std::set<Predicate> acts;
  for (const RuleSet& rules : review.program.rule_sets) {
    const std::set<Predicate> stated = stated_in(rules);
    for (const Predicate& predicate : stated) {
      if (is_act(rules, predicate, stated)) acts.insert(predicate);
    }
  }
  if (acts.empty()) return acts;
  for (const RuleSet& rules : review.program.rule_sets) {
    for (const Test& test : tests_in(rules)) acts.erase(test.predicate);
  }
  for (const ast::File& file : review.files) {
    for (const ast::Expectation& expectation : file.expectations) erase_mentioned(acts, expectation.condition);
  }
  return acts;
}

bool is_while(const Expr& effect) {
  return effect.form == Form::compound && effect.text == "while" && effect.args.size() == 1 &&
         effect.args[0].form == Form::implication;
}

void scan(Review& review, const std::set<Predicate>& acts, const Expr& effect) {
  if (effect.form == Form::conjunction || effect.form == Form::disjunction || effect.form == Form::each ||
      effect.form == Form::attempt || is_while(effect)) {
    for (const Expr& part : effect.args) scan(review, acts, part);
  } else if (effect.form == Form::implication || effect.form == Form::after) {
    scan(review, acts, effect.args.back());
  } else if (const Predicate predicate{Sense::plain, effect.text, effect.args.size()};
             is_callable(effect) && acts.contains(predicate)) {
    const std::string_view args = effect.args.empty() ? "" : "(…)";
    review.warnings.warning(
        "believed-act", effect.span, fmt::format("`{}` is only believed here, not done", predicate.text()),
        means_failure(predicate) ? "write `I(fail(Reason))`; an action fails too when none of its conditions holds"
                                 : fmt::format("write `I({}{})` to do it", effect.text, args));
  }
}

}  // namespace

void check_believed_acts(Review& review) {
  const std::set<Predicate> acts = believed_acts(review);
  const auto check = [&](const ast::Body& body) {
    for (const ast::Item& item : body.items) {
      if (item.kind != ast::ItemKind::knowledge) scan(review, acts, item.parts.back());
    }
  };
  for (const ast::File& file : review.files) {
    for (const ast::Plan& plan : file.plans) check(plan.body);
    for (const ast::Agent& agent : file.agents) check(agent.body);
  }
}

}  // namespace tropism::check
