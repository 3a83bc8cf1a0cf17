// Effects become a flat list with jumps.
#include <algorithm>

#include "language/compile/protocols.hpp"
#include "language/compile/rule_compiler.hpp"

namespace tropism {

using ast::Form;

namespace {

/// False only if no bindings could make the two patterns equal.
bool may_match(Term left, Term right) {
  if (!left.has_fixed_functor() || !right.has_fixed_functor()) return true;
  if (left.is_ground() && right.is_ground()) return left == right;
  return left.functor() == right.functor() && std::ranges::equal(left.args(), right.args(), may_match);
}

bool can_follow(const Intent& intent, const Head& head, const Language& language) {
  if (intent.kind == ActKind::await && head.act.functor() == intent.act.functor()) return true;
  if (intent.kind != ActKind::speech) return !head.is_message && may_match(intent.act, head.act);
  if (!head.is_message) return false;
  const Protocol* protocol = intent.named;
  if (protocol == nullptr) return true;
  return may_match(protocol->name, head.protocol) &&
         (!language.has_performative(head.act.text()) || protocol->lets(Role::initiator, head.act) ||
          protocol->lets(Role::participant, head.act));
}

/// The `@ C`, `@ new` or `@ new C` of an intended act.
void aim(const Compilation& compilation, Patterns& patterns, Intent& intent, const ast::Expr& intended) {
  const ast::Expr& place = intended.args[1];
  const bool opens = intended.form == Form::opening || (place.form == Form::atom && place.text == "new");
  intent.target = opens ? Intent::Target::fresh : Intent::Target::named;
  if (!opens) intent.conversation = patterns.value(place);
  if (opens && intent.kind != ActKind::speech && intent.kind != ActKind::declared) {
    compilation.error(place.span, "only a speech act can open a conversation", "remove the `@ new`");
  }
  if (intended.form != Form::opening || place.text == "_") return;
  if (patterns.boundness(place) != Bound::no) {
    compilation.error(place.span, fmt::format("the variable {} is already bound", place.text),
                      "`@ new C` binds C to the new conversation; `@ C` continues one");
  }
  intent.conversation = patterns.pattern(place);
  patterns.bind(place);
}

}  // namespace

Effect& RuleCompiler::add(Effect::Op op, Span span, Term term) {
  Effect& made = rule_->effects.emplace_back();
  made.op = op;
  made.span = span;
  made.term = term;
  return made;
}

std::uint32_t RuleCompiler::here() const { return static_cast<std::uint32_t>(rule_->effects.size()); }

void RuleCompiler::effects(const Expr& expr) {
  last_intent_ = nullptr;
  effect(expr);
  last_intent_ = nullptr;
}

void RuleCompiler::effect(const Expr& expr) {
  Intent* const followed = expr.form == Form::conjunction ? nullptr : std::exchange(last_intent_, nullptr);
  switch (expr.form) {
    case Form::conjunction:
      for (const Expr& part : expr.args) effect(part);
      return;
    case Form::disjunction:
    case Form::implication:
      return branches(expr);
    case Form::each:
      return each(expr);
    case Form::attempt:
      return attempt(expr);
    case Form::negation:
      return change(expr.args[0], false, false);
    case Form::after:
      if (followed != nullptr) return nest(*followed, expr);
      return compilation_.error(expr.span, "a nested `[Agent, Act]` must follow the `I(…)` that it waits on",
                                "write `I(A) & [self, A] effect`; a nested rule covers one effect, so bracket several");
    case Form::set: {
      const Expr& belief = expr.args[0];
      const bool is_attitude = is_modal(belief) && is_own(belief) && belief.text != "B";
      const bool has_arguments =
          belief.form == Form::compound || belief.form == Form::complement || belief.form == Form::variable;
      if (is_attitude || !has_arguments) {
        compilation_.error(belief.span, "`set` needs a belief with arguments",
                           "it replaces the last one, as in `set stock(book, 1)`");
      } else if (!refuse_builtin(belief)) {
        add(Effect::Op::set, expr.span, patterns_.value(belief));
      }
      return;
    }
    default:
      return is_loop(expr) ? loop(expr) : change(expr, true, false);
  }
}

void RuleCompiler::branches(const Expr& expr) {
  const std::span<const Expr> all = expr.form == Form::disjunction ? std::span(expr.args) : std::span(&expr, 1);
  std::vector<std::uint32_t> exits;
  bool exhaustive = false;
  for (const Expr& branch : all) {
    if (branch.form != Form::implication) {
      compilation_.error(branch.span, "this branch has no `->`",
                         "`|` binds more loosely than `->`: write `(a | b) -> e`, or `else -> e` for the last branch; "
                         "to believe a disjunction, write `B(a | b)`");
      continue;
    }
    if (exhaustive) compilation_.error(branch.span, "no branch can follow `else`", "make `else` the last branch");
    const Scope outer = patterns_.scope;
    exhaustive = branch.args[0].form == Form::otherwise;
    if (exhaustive && has_results()) shadow(branch, false);
    const std::uint32_t test = exhaustive ? 0 : guard(Effect::Op::branch, branch, false);
    effects(branch.args[1]);
    patterns_.scope = outer;
    if (exhaustive) continue;
    if (&branch != &all.back() || rule_->kind == RuleKind::action) {
      exits.push_back(here());
      add(Effect::Op::jump, branch.span);
    }
    rule_->effects[test].target = here();
  }
  if (!exhaustive && rule_->kind == RuleKind::action) add(Effect::Op::no_branch, expr.span);
  for (const std::uint32_t exit : exits) rule_->effects[exit].target = here();
}

/// Gives a copy to each variable that the expression might bind, so that the binding ends with it.
void RuleCompiler::shadow(const Expr& expr, bool results_too) {
  for (auto& [name, variable] : patterns_.scope) {
    const bool is_result = may_be_result(variable.slot);
    if ((variable.bound == Bound::yes && !(results_too && is_result)) || !mentions(expr, name)) continue;
    const Term copy = patterns_.new_slot(name, expr.span);
    if (is_result) result_slots_.insert(copy.slot_index());
    add(Effect::Op::copy, expr.span, std::exchange(variable.slot, copy)).first = copy.slot_index();
  }
}

/// Adds a `branch` or an `each` for `condition -> effects`, and returns its place.
std::uint32_t RuleCompiler::guard(Effect::Op op, const Expr& branch, bool repeats) {
  const Expr& expr = branch.args[0];
  const std::uint32_t copies = patterns_.slot_count();
  shadow(has_results() ? branch : expr, repeats);
  const std::uint32_t first = patterns_.slot_count();
  const Goal* compiled = goals(Goal::Op::solved, [&] { condition(expr); });
  Effect& made = add(op, expr.span);
  made.condition = compiled;
  made.first = first;
  made.last = patterns_.slot_count();
  made.copies = copies;
  return here() - 1;
}

void RuleCompiler::each(const Expr& expr) {
  const Expr& body = expr.args[0];
  if (body.form != Form::implication) {
    return compilation_.error(expr.span, "`each` must have the form `each (condition -> effects)`",
                              "keep the brackets, and bracket a `|` in the condition too");
  }
  const Scope outer = patterns_.scope;
  const std::uint32_t loop = guard(Effect::Op::each, body, true) + 1;
  add(Effect::Op::next_solution, expr.span);
  effects(body.args[1]);
  add(Effect::Op::jump, expr.span).target = loop;
  rule_->effects[loop].target = here();
  patterns_.scope = outer;
}

bool RuleCompiler::refuse_builtin(const Expr& expr) {
  if (is_comparison(expr)) {
    compilation_.error(expr.span, "a comparison is built in, and cannot be made true",
                       "test it in a condition: `X = 1 -> effects`");
  } else if (is_builtin(expr) || is_outcome(expr)) {
    compilation_.error(expr.span,
                       fmt::format("`{}` with {} argument{} is built in, and cannot be changed", expr.text,
                                   expr.args.size(), expr.args.size() == 1 ? "" : "s"),
                       fmt::format("choose another name, or write `B({}(…))` for a belief of this name", expr.text));
  } else {
    return false;
  }
  return true;
}

/// Adds or removes. Inside `B(…)`, nothing is built in.
void RuleCompiler::change(const Expr& expr, bool adding, bool in_belief) {
  if (expr.form == Form::conjunction) {
    for (const Expr& part : expr.args) change(part, adding, in_belief);
  } else if (is_modal(expr) && is_own(expr)) {
    change_own(expr, adding, true);
  } else if (is_modal(expr) && (expr.text == "D" || expr.text == "I") &&
             patterns_.boundness(expr.args[0]) != Bound::no) {
    change_model(expr, adding);
  } else if (in_belief && expr.form != Form::negation) {
    change_belief(expr, adding);
  } else if (!refuse_builtin(expr)) {
    if (is_callable(expr) || expr.form == Form::complement || expr.form == Form::variable ||
        expr.form == Form::parameter) {
      return change_belief(expr, adding);
    }
    compilation_.error(
        expr.span, "this is not an effect",
        expr.form == Form::minus
            ? "write `not p` to remove a belief, or `~p` to believe its opposite"
            : "an effect adds or removes a belief, desire or intention, as `p`, `not p`, `D(p)` and `I(act)` do");
  }
}

/// `D(R, …)` or `I(R, …)`, where R may turn out to be this agent.
void RuleCompiler::change_model(const Expr& modal, bool adding) {
  const std::uint32_t test = here();
  const Goal* is_self =
      goals(Goal::Op::solved, [&] { emit(Goal::Op::is_self, modal.span, patterns_.value(modal.args[0])); });
  add(Effect::Op::branch, modal.span).condition = is_self;
  change_own(modal, adding, false);
  last_intent_ = nullptr;
  const std::uint32_t exit = here();
  add(Effect::Op::jump, modal.span);
  rule_->effects[test].target = here();
  change_belief(modal, adding);
  rule_->effects[exit].target = here();
}

/// A removal's unbound variables match anything, and stay unbound.
template <class Compile>
void RuleCompiler::removal(Effect::Op op, Span span, Compile compile) {
  const Scope outer = patterns_.scope;
  const Term pattern = compile();
  for (const auto& [slot, expression] : std::exchange(patterns_.hoisted, {}))
    add(Effect::Op::copy, span, patterns_.value(*expression)).first = slot.slot_index();
  add(op, span, pattern);
  patterns_.scope = outer;
}

void RuleCompiler::change_own(const Expr& modal, bool adding, bool certain) {
  const Expr& subject = modal.args.back();
  if (modal.text == "B") return change(subject, adding, true);
  if (modal.text == "U") return change_belief(modal, adding);
  if (modal.text == "K") {
    if (!adding)
      removal(Effect::Op::disbelieve, modal.span, [&] {
        return patterns_.make(Sense::conjunction, {patterns_.indexed(subject),
                                                   patterns_.make(Sense::complement, {patterns_.indexed(subject)})});
      });
    return change_belief(modal, adding);
  }
  if (modal.text == "D") {
    if (!adding) return removal(Effect::Op::drop_desire, modal.span, [&] { return patterns_.indexed(subject); });
    check_desirable(subject);
    add(Effect::Op::adopt, modal.span, patterns_.value(subject));
  } else if (adding) {
    last_intent_ = &intend(subject, certain);
  } else {
    const auto actions = outline_.actions;
    Term conversation;
    removal(Effect::Op::drop_intention, modal.span, [&] { return intention_pattern(subject, conversation); });
    rule_->effects.back().needs_conversation = static_cast<bool>(conversation);
    if (!certain) outline_.actions = actions;
  }
}

void RuleCompiler::check_desirable(const Expr& formula) {
  if (is_connective(formula) || (formula.form == Form::implication && !compilation_.program.is_first_edition)) {
    for (const Expr& part : formula.args) check_desirable(part);
  } else if (is_comparison(formula) || (is_builtin(formula) && (formula.text == "now" || formula.text == "entails"))) {
    compilation_.error(formula.span, "this is built in, and cannot be desired",
                       "a desire is a formula over beliefs; a knowledge rule can give a test a name");
  }
}

void RuleCompiler::change_belief(const Expr& expr, bool adding) {
  if (!adding) return removal(Effect::Op::disbelieve, expr.span, [&] { return patterns_.indexed(expr); });
  if (expr.form != Form::atom || expr.text != "true") add(Effect::Op::believe, expr.span, patterns_.value(expr));
}

Intent& RuleCompiler::intend(const Expr& intended, bool certain) {
  Intent& intent = store_.intents.emplace_back();
  const bool placed = intended.form == Form::in_conversation || intended.form == Form::opening;
  const Expr& act = placed ? intended.args[0] : intended;
  if (certain && is_speech(act)) {
    intent.kind = ActKind::speech;
    intent.act = terms_.atom(act.text);
    intent.receivers = patterns_.value(act.args[0]);
    intent.content = patterns_.value(act.args[1]);
    if (act.args.size() == 3) check_protocol(act.args[2], intent.protocol = patterns_.value(act.args[2]));
    intent.named = language_.protocol(intent.protocol);
  } else {
    intent.kind =
        !certain || act.form == Form::variable || act.form == Form::parameter ? ActKind::variable : own_action(act);
    intent.act = own_act(intent, act);
    if (intent.kind == ActKind::spawn) {
      const Term plan = intent.act.has_node() && intent.act.arity() == 2 ? intent.act.arg(1) : Term{};
      outline_.spawns.push_back({plan.is_ground() ? plan.functor() : nullptr, act.args[1].span});
    }
  }
  if (placed) aim(compilation_, patterns_, intent, intended);
  add(Effect::Op::intend, intended.span).intent = &intent;
  return intent;
}

void RuleCompiler::nest(Intent& intent, const Expr& after) {
  Rule* const outer = rule_;
  const Scope scope = patterns_.scope;
  Rule& nested = new_rule(RuleKind::nested, outermost_title(), after.span);
  nested.kept_slots = patterns_.slot_count();
  tropism(nested, after.args[0], after.args[1], after.args[2]);
  finish(nested);
  rule_ = outer;
  patterns_.scope = scope;
  // A misspelt performative gets an error of its own, with a suggestion.
  const auto looks_spoken = [&](Term act) {
    return act.arity() >= 2 && !language_.has_performative(act.functor()->name()) &&
           nearest(act.functor()->name(), performative_names(language_));
  };
  const bool is_misspelt = looks_spoken(intent.act) || looks_spoken(nested.head.act);
  if (!language_unknown && !is_misspelt && !can_follow(intent, nested.head, language_)) {
    compilation_.error(after.span, "this nested rule can never match the `I(…)` before it",
                       intent.kind == ActKind::speech
                           ? "after a speech act it waits for a message, `timeout` or `ended` of that conversation"
                           : "after an own action it waits for that action, as in `I(A) & [self, A] effect`");
  }
  intent.nested.push_back(&nested);
  last_intent_ = &intent;
}

}  // namespace tropism
