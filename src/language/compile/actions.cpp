// What only an action can do: recover, loop, and take results from its steps. And `await`, which is mostly a step.
#include <algorithm>

#include "language/compile/rule_compiler.hpp"
#include "language/compile/walk.hpp"

namespace tropism {

using ast::Form;

namespace {

/// `Price` gives `price`.
std::string blank_name(std::string_view variable) {
  std::string name(variable.substr(std::min(variable.find_first_not_of('_'), variable.size())));
  if (name.empty()) return "any";
  if (name[0] >= 'A' && name[0] <= 'Z') name[0] = static_cast<char>(name[0] - 'A' + 'a');
  return name;
}

bool has_part(const ast::Expr& expr, const auto& test) {
  return test(expr) || (expr.form != Form::after &&
                        std::ranges::any_of(expr.args, [&](const ast::Expr& arg) { return has_part(arg, test); }));
}

bool is_call(const ast::Expr& expr, std::string_view name) {
  return expr.form == Form::compound && expr.args.size() == 1 && expr.text == name;
}

}  // namespace

bool RuleCompiler::has_results() const {
  return rule_->kind == RuleKind::action && !compilation_.program.is_first_edition;
}

bool RuleCompiler::may_be_result(Term slot) const {
  return slot.tag() == Term::Tag::slot && result_slots_.contains(slot.slot_index());
}

bool RuleCompiler::yields(const Expr& expr, std::string_view signature) const {
  return compilation_.program.is_first_edition ||
         (!compilation_.is_shipped(expr.span) && compilation_.hidden.contains({std::string(signature), 1}));
}

void RuleCompiler::action_body(Rule& rule, const Expr& body) {
  if (has_results()) result_slots_.insert(rule.named.begin(), rule.named.end());
  const Expr& last = body.form == Form::disjunction ? body.args.back() : body;
  rule.is_guarded = last.form == Form::implication && last.args[0].form != Form::otherwise;
  effects(body);
  if (taken_results_.empty()) return;
  std::map<std::uint32_t, int> uses;
  for (const Rule* each : with_nested(rule)) {
    for (const Term pattern : patterns_of(*each)) {
      for_each_part(pattern, [&](Term part) {
        if (part.tag() == Term::Tag::slot) ++uses[part.slot_index()];
      });
    }
  }
  for (const auto& [slot, written, hint] : taken_results_) {
    if (uses[slot.slot_index()] > 1) continue;
    compilation_.error(written->span,
                       fmt::format("nothing binds the variable {}, and as a result it is never used", written->text),
                       hint);
  }
}

bool RuleCompiler::require_action(Span span, std::string_view what) {
  if (rule_->kind == RuleKind::action) return true;
  compilation_.error(span,
                     fmt::format("{} can only stand in an action{}", what,
                                 rule_->kind == RuleKind::nested ? ", outside any nested `[…]`" : ""),
                     "only an action waits for its steps: declare `action name: effects.`, and write `I(name)` here");
  return false;
}

void RuleCompiler::attempt(const Expr& expr) {
  if (!require_action(expr.span, "`try`")) return;
  const Scope outer = patterns_.scope;
  // A result that a failed attempt has bound must be free again for the `else`.
  std::vector<std::pair<Term, Term>> kept;
  for (const auto& [name, variable] : outer) {
    if (!may_be_result(variable.slot) || !mentions(expr.args[0], name)) continue;
    const Term copy = kept.emplace_back(variable.slot, patterns_.new_slot('_' + name, expr.span)).second;
    add(Effect::Op::copy, expr.span, variable.slot).first = copy.slot_index();
  }
  const auto part = [&](const Expr& effect) {
    shadow(effect, false);
    effects(effect);
    patterns_.scope = outer;
  };
  const Term reason = patterns_.new_slot("_reason", expr.span);
  const std::uint32_t begin = here();
  add(Effect::Op::attempt, expr.span).first = reason.slot_index();
  part(expr.args[0]);
  const std::uint32_t exit = here();
  add(Effect::Op::jump, expr.span);
  rule_->effects[begin].target = here();
  for (const auto& [slot, copy] : kept) add(Effect::Op::copy, expr.span, copy).first = slot.slot_index();
  const Reason around = std::exchange(reason_, {reason, {}});
  part(expr.args[1]);
  reason_ = around;
  rule_->effects[exit].target = here();
}

/// `while (c -> e)` reads as a term. So does a `try (e)` that lacks its `else`, and that would only be believed.
bool RuleCompiler::is_loop(const Expr& expr) const {
  if (compilation_.program.is_first_edition) return false;
  const auto is_effect = [](const Expr& part) { return part.form == Form::implication || is_call(part, "I"); };
  if (is_call(expr, "try") && has_part(expr, is_effect)) {
    compilation_.error(expr.span, "this `try` has no `else`",
                       "write `try (effects) else (effects)`, with a space after `try`; `else true` only goes on");
  }
  return is_call(expr, "while") && has_part(expr, is_effect);
}

void RuleCompiler::loop(const Expr& expr) {
  const Expr& body = expr.args[0];
  if (body.form != Form::implication) {
    return compilation_.error(expr.span, "`while` must have the form `while (condition -> effects)`",
                              "keep the brackets, and bracket a `|` in the condition or among the effects too");
  }
  if (!require_action(expr.span, "`while`")) return;
  const Scope outer = patterns_.scope;
  const std::uint32_t begin = here();
  const std::uint32_t test = guard(Effect::Op::branch, body, true);
  effects(body.args[1]);
  add(Effect::Op::jump, expr.span).target = begin;
  rule_->effects[test].target = here();
  patterns_.scope = outer;
}

void RuleCompiler::offer_reason(Rule& rule, const Expr& body) {
  if (yields(body, "belief reason") || !has_part(body, [](const Expr& part) { return is_call(part, "failed"); }))
    return;
  rule.reason = patterns_.new_slot("_reason", body.span);
  reason_ = {rule.reason, rule.head.outcome};
}

bool RuleCompiler::is_reason(const Expr& expr) const {
  return reason_.slot && is_call(expr, "reason") && !yields(expr, "belief reason");
}

void RuleCompiler::reason(const Expr& expr) {
  const Expr& wanted = expr.args[0];
  if (reason_.outcome) emit(Goal::Op::equal, expr.span, reason_.outcome, Term::small(0));
  // A speech act may leave out its protocol here too.
  const bool names_act = (is_call(wanted, "unsent") || is_call(wanted, "dropped")) && is_speech(wanted.args[0]);
  const Term pattern =
      names_act ? patterns_.make(wanted.text, {act_pattern(wanted.args[0])}) : patterns_.pattern(wanted);
  emit(Goal::Op::equal, expr.span, pattern, reason_.slot);
  patterns_.bind(expr);
  compute_hoisted();
}

Term RuleCompiler::own_act(Intent& intent, const Expr& act) {
  if (intent.kind == ActKind::await) return await(intent, act);
  if (intent.kind == ActKind::fail) require_action(act.span, "`I(fail(Reason))`");
  const bool is_step =
      intent.kind == ActKind::declared && has_results() && act.form == Form::compound && !is_modal(act);
  return is_step && act.args.size() <= max_arity ? step_with_results(intent, act) : patterns_.value(act);
}

Term RuleCompiler::step_with_results(Intent& intent, const Expr& act) {
  std::vector<Term> args;
  std::vector<const Expr*> results;
  std::set<std::string_view> fresh;
  for (const Expr& arg : act.args) {
    const auto position = static_cast<std::uint32_t>(args.size());
    if (arg.form != Form::variable || position >= most_results) {
      args.push_back(patterns_.value(arg));
      continue;
    }
    const Bound bound = patterns_.boundness(arg);
    args.push_back(arg.text == "_" ? patterns_.temporary(arg.span) : patterns_.pattern(arg));
    if (bound == Bound::yes && !may_be_result(args.back())) continue;
    intent.gaps.push_back({.slot = args.back(),
                           .blank = terms_.compound(Sense::blank, {terms_.atom(blank_name(arg.text))}),
                           .position = position,
                           .is_fresh = bound == Bound::no});
    results.push_back(&arg);
    if (bound == Bound::no && !arg.text.starts_with('_') && fresh.insert(arg.text).second)
      taken_results_.push_back({args.back(), &arg, result_hint(arg)});
  }
  for (const Expr* result : results) patterns_.bind(*result);
  return terms_.pattern(functor_of(terms_, act, args.size()), args);
}

std::string RuleCompiler::result_hint(const Expr& variable) const {
  std::vector<std::string> bound;
  for (const auto& [name, other] : patterns_.scope) {
    if (other.bound != Bound::no && name.size() > 2) bound.push_back(name);
  }
  return suggest(variable.text, bound,
                 "bind it in the head or in a condition before `->`, or write `_` for a result that is not wanted");
}

/// The condition as the intention shows it: nothing is worked out, and what is not bound is a blank.
ast::Expr RuleCompiler::shown(Intent& intent, Expr expr) {
  if (expr.form == Form::variable) {
    const auto found = patterns_.scope.find(expr.text);
    const std::string name = blank_name(expr.text);
    if (found == patterns_.scope.end() || found->second.bound == Bound::no) {
      expr.form = Form::blank;
      expr.text = name;
    } else if (found->second.bound == Bound::maybe || may_be_result(found->second.slot)) {
      intent.gaps.push_back({.slot = found->second.slot, .blank = terms_.compound(Sense::blank, {terms_.atom(name)})});
    }
  } else if (expr.form == Form::open_record && patterns_.boundness(expr.args.back()) != Bound::yes) {
    expr.form = Form::record;
    expr.args.pop_back();
  } else if (is_arithmetic(expr) || is_comparison(expr)) {
    expr.text = functor_of(terms_, expr, expr.args.size())->name();
    expr.form = Form::compound;
  }
  for (Expr& arg : expr.args) arg = shown(intent, std::move(arg));
  return expr;
}

Term RuleCompiler::await(Intent& intent, const Expr& act) {
  Rule* const outer = rule_;
  const Scope scope = patterns_.scope;
  Rule& awaited = new_rule(RuleKind::await, outermost_title(), act.span);
  awaited.kept_slots = patterns_.slot_count();
  const auto predicates = std::ssize(outline_.predicates);
  const auto unwakeable = std::ssize(outline_.unwakeable);
  awaited.condition = goals(Goal::Op::solved, [&] { condition(act.args[0]); });
  outline_.awaited.insert(outline_.awaited.end(), outline_.predicates.begin() + predicates, outline_.predicates.end());
  for (const Mention& use : std::span(outline_.unwakeable).subspan(static_cast<std::size_t>(unwakeable))) {
    compilation_.error(use.span, fmt::format("`await` cannot use `{}`", use.functor->name()),
                       "nothing would wake it when that changes; to let time pass, use `wait`");
  }
  finish(awaited);
  rule_ = outer;
  patterns_.scope = scope;
  intent.nested.push_back(&awaited);
  return compilation_.diagnostics->failed() ? terms_.atom(act.text) : patterns_.value(shown(intent, act));
}

}  // namespace tropism
