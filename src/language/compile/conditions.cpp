// Conditions become graphs of goals. `holes_` are the links that the next goal will fill.
#include <algorithm>

#include "language/compile/protocols.hpp"
#include "language/compile/rule_compiler.hpp"
#include "language/compile/store_predicates.hpp"

namespace tropism {

using ast::Form;
using Op = Goal::Op;

namespace {

/// The P of `B(P)`, if that is all the goal is.
const ast::Expr* believed_variable(const ast::Expr& goal) {
  const ast::Expr& inner = is_modal(goal) && goal.text == "B" && is_own(goal) ? goal.args.back() : goal;
  return inner.form == Form::variable && inner.text != "_" ? &inner : nullptr;
}

/// Whether the goal can give the variable a value, rather than only test it.
bool can_bind(const ast::Expr& goal, std::string_view variable) {
  if (goal.form == Form::negation || (is_comparison(goal) && goal.form != Form::equal) ||
      believed_variable(goal) != nullptr)
    return false;
  if (goal.form == Form::compound && (goal.text == "forall" || goal.text == "consistent" || goal.text == "entails"))
    return false;
  return mentions(goal, variable, false);
}

bool asks_of_commitments(const ast::Expr& goal) {
  return goal.form == Form::compound && is_about_commitments(goal.text, goal.args.size());
}

}  // namespace

void RuleCompiler::flatten(std::span<const Expr> parts, std::vector<const Expr*>& flat) {
  for (const Expr& part : parts) {
    if (part.form == Form::conjunction) {
      flatten(part.args, flat);
    } else {
      flat.push_back(&part);
    }
  }
}

Goal& RuleCompiler::emit(Op op, Span span, Term a, Term b) {
  Goal& goal = store_.goals.emplace_back();
  goal.op = op;
  goal.span = span;
  goal.a = a;
  goal.b = b;
  for (const Goal** hole : holes_) *hole = &goal;
  holes_ = {&goal.next};
  return goal;
}

template <class Compile>
void RuleCompiler::alternatives(std::size_t count, Span span, Compile compile) {
  const Scope before = patterns_.scope;
  std::vector<Scope> afters;
  Holes ends;
  ++enclosures_;
  for (std::size_t index = 0; index < count; ++index) {
    Goal* choice = index + 1 < count ? &emit(Op::either, span) : nullptr;
    if (choice != nullptr) holes_ = {&choice->inner};
    // The alternatives share their variables' slots, but not their bindings.
    for (auto& [name, variable] : patterns_.scope)
      variable.bound = before.contains(name) ? before.at(name).bound : Bound::no;
    compile(index);
    afters.push_back(patterns_.scope);
    ends.insert(ends.end(), holes_.begin(), holes_.end());
    if (choice != nullptr) holes_ = {&choice->other};
  }
  --enclosures_;
  holes_ = std::move(ends);
  for (auto& [name, variable] : patterns_.scope) {
    for (const Scope& after : afters) {
      if ((after.contains(name) ? after.at(name).bound : Bound::no) != variable.bound) variable.bound = Bound::maybe;
    }
  }
}

template <class Compile>
void RuleCompiler::negated(Span span, Compile compile) {
  Goal& goal = emit(Op::negation, span);
  const Scope outer = patterns_.scope;
  ++enclosures_;
  goal.inner = goals(Op::solved, [&] {
    compile();
    store_.goals.back().any_order = true;
  });
  --enclosures_;
  patterns_.scope = outer;
}

/// Emits a goal that matches `expr`, with the arithmetic in it worked out before, or after if the match binds its
/// operands.
template <class Emit>
void RuleCompiler::matching(const Expr& expr, Emit emit_goal) {
  emit_goal([&] {
    std::vector<Hoisted> later;
    std::erase_if(patterns_.hoisted, [&](const Hoisted& hoisted) {
      bool waits = false;
      for_each_variable(*hoisted.expression, [&](const Expr& operand) {
        waits = waits || (patterns_.boundness(operand) != Bound::yes && mentions(expr, operand.text, false));
      });
      if (waits) later.push_back(hoisted);
      return waits;
    });
    compute_hoisted();
    patterns_.hoisted = std::move(later);
  });
  patterns_.bind(expr);
  compute_hoisted();
}

void RuleCompiler::compute_hoisted() {
  for (const auto& [slot, expression] : std::exchange(patterns_.hoisted, {}))
    emit(Op::equal, expression->span, slot, patterns_.value(*expression));
}

void RuleCompiler::condition(const Expr& expr) {
  switch (expr.form) {
    case Form::conjunction: {
      std::vector<const Expr*> parts;
      flatten(expr.args, parts);
      return conjunction(std::move(parts));
    }
    case Form::disjunction:
      return alternatives(expr.args.size(), expr.span, [&](std::size_t index) { condition(expr.args[index]); });
    case Form::negation:
      return negated(expr.span, [&] { condition(expr.args[0]); });
    case Form::implication:
      return compilation_.error(expr.span, "`->` cannot stand inside a condition",
                                "write `not a | b` or `forall(a, b)`; a branch belongs among the effects");
    case Form::after:
      return compilation_.error(expr.span, "`[Agent, Act]` cannot stand inside a condition",
                                "test `DONE(Agent, Act)`, or write a tropism");
    case Form::each:
    case Form::set:
    case Form::attempt:
      return compilation_.error(expr.span, "this is an effect, and cannot stand inside a condition",
                                "put it after the `->`");
    default:
      if (is_knows(expr)) {
        return compilation_.error(expr.span, "`knows` can only be a conjunct of the whole precondition",
                                  "move the `|` or `not` inside it, or write `B(knows(…))` for a belief of this name");
      }
      if (is_lately(expr)) {
        return compilation_.error(expr.span, "`lately` can only stand around the whole precondition",
                                  "move the rest inside it, or write `B(lately(…))` for a belief of this name");
      }
      if (is_comparison(expr)) return comparison(expr);
      if (is_builtin(expr) && !compilation_.redefined.contains({expr.text, expr.args.size()})) return builtin(expr);
      if (compilation_.program.reads_commitments && asks_of_commitments(expr) && !compilation_.is_shipped(expr.span))
        return builtin(expr);
      if (is_library_call(expr) &&
          (compilation_.is_shipped(expr.span) || !compilation_.hidden.contains({expr.text, expr.args.size()})))
        return library_call(expr);
      if (is_reason(expr)) return reason(expr);
      return is_outcome(expr) ? outcome(expr) : belief(expr);
  }
}

/// A `B(P)` waits for the goal to its right that binds P, and so do the tests on P between the two.
void RuleCompiler::conjunction(std::vector<const Expr*> queue) {
  std::multimap<const Expr*, std::pair<const Expr*, Term>> put_off;
  for (auto at = queue.begin(); at != queue.end();) {
    const Expr& goal = **at;
    const Expr* variable = believed_variable(goal);
    const Bound bound = variable == nullptr ? Bound::yes : patterns_.boundness(*variable);
    const auto binder = bound == Bound::yes ? queue.end() : std::find_if(at + 1, queue.end(), [&](const Expr* later) {
      return can_bind(*later, variable->text);
    });
    if (binder == queue.end()) {
      condition(goal);
    } else if (bound == Bound::no) {
      std::stable_partition(at, binder + 1, [&, binding = *binder](const Expr* other) {
        return other == binding || !mentions(*other, variable->text);
      });
      continue;
    } else {
      // A knowledge rule's caller decides whether P is bound, so `waiting` records which way it went.
      const Term waiting = patterns_.temporary(goal.span);
      Goal& test = emit(Op::if_bound, goal.span, patterns_.pattern(*variable));
      holes_ = {&test.inner};
      Goal& now = emit(Op::formula, goal.span, test.a);
      holes_ = {&test.other};
      emit(Op::equal, goal.span, waiting, terms_.truth());
      holes_.push_back(&now.next);
      put_off.emplace(*binder, std::pair{variable, waiting});
    }
    for (auto [due, end] = put_off.equal_range(&goal); due != end; ++due) {
      Goal& test = emit(Op::if_bound, due->second.first->span, due->second.second);
      holes_ = {&test.inner};
      literal(*due->second.first);
      holes_.push_back(&test.other);
    }
    ++at;
  }
}

void RuleCompiler::comparison(const Expr& expr) {
  const Expr& left = expr.args[0];
  const Expr& right = expr.args[1];
  if (expr.form != Form::equal && expr.form != Form::unequal) {
    const Term first = patterns_.value(left);
    emit(Op::compare, expr.span, first, patterns_.value(right)).comparison = sense_of(expr.form);
    return;
  }
  if (expr.form == Form::unequal) patterns_.require_named_bound(expr);
  const Bound known = std::max({patterns_.boundness(left), patterns_.boundness(right), Bound::maybe});
  const Term first = patterns_.pattern(left);
  emit(expr.form == Form::equal ? Op::equal : Op::unequal, expr.span, first, patterns_.pattern(right));
  if (expr.form == Form::equal) patterns_.bind(expr, known);
}

void RuleCompiler::belief(const Expr& expr) {
  switch (expr.form) {
    case Form::conjunction:
      for (const Expr& part : expr.args) belief(part);
      return;
    case Form::disjunction:
      // A peer may have told the disjunction itself.
      return alternatives(expr.args.size() + 1, expr.span,
                          [&](std::size_t index) { index == 0 ? literal(expr) : belief(expr.args[index - 1]); });
    case Form::negation:
      return negated(expr.span, [&] { belief(expr.args[0]); });
    default:
      if (is_modal(expr)) return modality(expr);
      if (expr.form != Form::atom || expr.text != "true") literal(expr);
  }
}

void RuleCompiler::literal(const Expr& expr) {
  matching(expr, [&](auto prepare) {
    const Term term = patterns_.indexed(expr);
    const bool is_fixed =
        term.has_node() && is_literal(term.sense()) && (term.sense() != Sense::complement || term.arg(0).has_node());
    if (term.has_node()) outline_.predicates.push_back({term.functor(), expr.span});
    prepare();
    if (world_) {
      emit(Op::in_model, expr.span, term, patterns_.self_term).c = world_;
    } else {
      emit(is_fixed ? Op::literal : Op::formula, expr.span, term);
    }
  });
}

void RuleCompiler::modality(const Expr& expr) {
  if (expr.text == "K" || expr.text == "U") {
    if (is_callable(expr.args.back()) && is_own(expr))
      outline_.predicates.push_back(
          {terms_.symbol(expr.args.back().text, static_cast<std::uint32_t>(expr.args.back().args.size())), expr.span});
    return literal(expr);
  }
  if (is_own(expr)) return expr.text == "B" ? belief(expr.args.back()) : own_modality(expr, true);
  if (expr.text == "B" || patterns_.boundness(expr.args[0]) == Bound::no) return literal(expr);
  const Term agent = patterns_.value(expr.args[0]);
  alternatives(2, expr.span, [&](std::size_t index) {
    if (index == 0) {
      emit(Op::is_self, expr.span, agent);
      own_modality(expr, false);
    } else {
      negated(expr.span, [&] { emit(Op::is_self, expr.span, agent); });
      literal(expr);
    }
  });
}

/// `D(…)` or `I(…)` of this agent. Unless that is `certain`, the act may well be another agent's, and is not checked.
void RuleCompiler::own_modality(const Expr& modal, bool certain) {
  const Expr& subject = modal.args.back();
  matching(subject, [&](auto prepare) {
    if (modal.text == "D") {
      const Term pattern = patterns_.indexed(subject);
      prepare();
      emit(Op::desire, modal.span, pattern).space = Space::desire;
      return;
    }
    const auto actions = outline_.actions;
    Term conversation;
    const Term pattern = intention_pattern(subject, conversation);
    if (!certain) outline_.actions = actions;
    prepare();
    emit(Op::mirror, modal.span, pattern).space = Space::intention;
    if (conversation) emit(Op::unequal, modal.span, conversation, terms_.nil());
  });
}

void RuleCompiler::done(const Expr& expr) {
  const bool placed = expr.args[1].form == Form::in_conversation;
  const Expr& act = placed ? expr.args[1].args[0] : expr.args[1];
  if (act.form != Form::variable && !is_speech(act) && !language_unknown &&
      check_performative(
          compilation_,
          {std::string(is_callable(act) ? act.text : compilation_.program.sources.text(act.span)), act.span},
          performative_names(language_))) {
    misshapen_act(compilation_, {act.text, act.span});
  }
  outline_.reads.add(Space::done);
  matching(expr, [&](auto prepare) {
    const Term pattern = patterns_.make("DONE", {patterns_.indexed(expr.args[0]), act_pattern(act),
                                                 placed ? patterns_.indexed(expr.args[1].args[1]) : Term::anonymous()});
    prepare();
    emit(Op::mirror, expr.span, pattern).space = Space::done;
    if (rule_->kind != RuleKind::trigger || rule_->head.agent || rule_->condition != nullptr) return;
    // The trigger reacts to this message, so its replies can be checked as a tropism's are.
    Head& head = rule_->head;
    head.agent = pattern.arg(0);
    head.is_message = is_speech(act) && enclosures_ == 0;
    if (!head.is_message) return;
    head.act = terms_.atom(act.text);
    head.receiver = pattern.arg(1).arg(0);
    head.protocol = pattern.arg(1).arg(2);
    head.conversation = pattern.arg(2);
  });
}

bool RuleCompiler::is_outcome(const Expr& expr) const {
  return on_action_ != nullptr && expr.form == Form::compound && expr.args.size() == 1 &&
         (expr.text == "success" || expr.text == "failed");
}

void RuleCompiler::outcome(const Expr& expr) {
  on_action_->tests_failure = on_action_->tests_failure || expr.text == "failed";
  emit(Op::equal, expr.span, on_action_->head.outcome, Term::small(expr.text == "success" ? 1 : 0));
  emit(Op::equal, expr.span, on_action_->head.outcome_act, patterns_.pattern(expr.args[0]));
  patterns_.bind(expr);
}

void RuleCompiler::builtin(const Expr& expr) {
  static const std::map<std::string_view, Op> on_lists{{"length", Op::length}, {"min", Op::minimum},
                                                       {"max", Op::maximum},   {"sum", Op::sum},
                                                       {"sort", Op::sort},     {"lookup", Op::lookup}};
  const std::string& name = expr.text;
  const std::vector<Expr>& args = expr.args;
  if (name == "DONE") return done(expr);
  if (name == "entails") return entails(expr);
  if (name == "count" || name == "findall") return aggregate(expr);
  if (name == "forall") {
    return negated(expr.span, [&] {
      condition(args[0]);
      negated(expr.span, [&] { condition(args[1]); });
    });
  }
  if (name == "state" || name == "conversation" || asks_of_commitments(expr)) {
    const Space space = name == "state"          ? Space::state
                        : name == "conversation" ? Space::conversation
                                                 : Space::commitment;
    outline_.reads.add(space);
    return matching(expr, [&](auto prepare) {
      const Term pattern = patterns_.indexed(expr);
      if (space == Space::conversation) check_protocol(args[2], pattern.arg(2));
      prepare();
      emit(Op::mirror, expr.span, pattern).space = space;
    });
  }
  if (name == "now" || name == "consistent") outline_.unwakeable.push_back({terms_.symbol(name, 1), expr.span});
  if (name == "consistent") {
    emit(Op::consistent, expr.span, patterns_.value(args[0]));
    return;
  }
  Goal& goal = emit(name == "now" ? Op::now : Op::member, expr.span);
  if (name == "between") {
    goal.op = Op::between;
    goal.b = patterns_.value(args[0]);
    goal.c = patterns_.value(args[1]);
  } else if (name == "member") {
    patterns_.require_named_bound(args[1]);
    goal.b = patterns_.pattern(args[1]);
  } else if (name != "now") {
    goal.op = on_lists.at(name);
    goal.b = patterns_.value(args[0]);
  }
  const Expr& result = name == "member" ? args.front() : args.back();
  goal.a = patterns_.pattern(result);
  patterns_.bind(result);
}

void RuleCompiler::entails(const Expr& expr) {
  const Term formula = patterns_.value(expr.args[0]);
  for (std::vector pending{formula}; !pending.empty();) {
    const Term part = pending.back();
    pending.pop_back();
    if (!part.has_node()) continue;
    outline_.predicates.push_back({part.functor(), expr.span});
    for (const Sense connective :
         {Sense::complement, Sense::negation, Sense::conjunction, Sense::disjunction, Sense::implication}) {
      if (part.sense() == connective) pending.insert(pending.end(), part.args().begin(), part.args().end());
    }
  }
  emit(Op::entails, expr.span, formula);
}

void RuleCompiler::library_call(const Expr& expr) {
  if (expr.text == "safely") {
    Goal& goal = emit(Op::safely, expr.span);
    goal.inner = goals(Op::solved, [&] { condition(expr.args[0]); });
    return;
  }
  if (expr.text == "field" && patterns_.boundness(expr.args[1]) != Bound::yes) return each_field(expr);
  const Function* function = find_function(expr.text, expr.args.size());
  const bool has_result = function == nullptr || function->has_result;
  const std::size_t inputs = expr.args.size() - (has_result ? 1 : 0);
  if (function == nullptr) outline_.unwakeable.push_back({terms_.symbol(expr.text, 1), expr.span});
  Goal& goal = emit(function == nullptr ? Op::random : Op::function, expr.span, Term::anonymous());
  goal.function = function;
  if (inputs > 0) goal.b = patterns_.value(expr.args[0]);
  if (inputs > 1) goal.c = patterns_.value(expr.args[1]);
  if (inputs > 2) goal.c = patterns_.make(Sense::equal, {goal.c, patterns_.value(expr.args[2])});
  if (!has_result) return;
  goal.a = patterns_.pattern(expr.args.back());
  patterns_.bind(expr.args.back());
}

void RuleCompiler::each_field(const Expr& expr) {
  const Term fields = patterns_.temporary(expr.span);
  emit(Op::function, expr.span, fields, patterns_.value(expr.args[0])).function = find_function("list fields", 2);
  const Term key = patterns_.pattern(expr.args[1]);
  emit(Op::member, expr.span, patterns_.make(Sense::equal, {key, patterns_.pattern(expr.args[2])}), fields);
  patterns_.bind(expr);
}

void RuleCompiler::aggregate(const Expr& expr) {
  const bool counts = expr.text == "count";
  Goal& goal = emit(counts ? Op::count : Op::findall, expr.span);
  const Scope outer = patterns_.scope;
  ++enclosures_;
  goal.inner = goals(Op::solved, [&] {
    condition(expr.args[counts ? 0 : 1]);
    if (counts) store_.goals.back().any_order = true;
  });
  --enclosures_;
  if (!counts) goal.b = patterns_.value(expr.args[0]);
  if (!counts && rule_->effects.empty()) findalls_.push_back(&goal);
  patterns_.scope = outer;
  goal.a = patterns_.pattern(expr.args.back());
  patterns_.bind(expr.args.back());
}

}  // namespace tropism
