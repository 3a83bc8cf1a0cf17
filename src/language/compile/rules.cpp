// The kinds of rule, their heads, and the acts that they name.
#include <algorithm>
#include <set>

#include "language/compile/protocols.hpp"
#include "language/compile/ranges.hpp"
#include "language/compile/rule_compiler.hpp"

namespace tropism {

using ast::Form;

RuleCompiler::RuleCompiler(const Compilation& compilation, Parameters& parameters, const Language& language,
                           const std::vector<ast::Range>* ranges)
    : compilation_(compilation),
      store_(compilation.program.store),
      terms_(compilation.program.terms),
      language_(language),
      outline_(store_.outlines.emplace_back()),
      patterns_(compilation, parameters, outline_.slots) {
  if (ranges != nullptr) bind_members(patterns_.scope, *ranges);
}

Rule& RuleCompiler::new_rule(RuleKind kind, std::string name, Span span) {
  Rule& rule = store_.rules.emplace_back();
  rule.kind = kind;
  rule.outline = &outline_;
  rule.name = std::move(name);
  rule.span = span;
  return *(rule_ = &rule);
}

void RuleCompiler::finish(Rule& rule) {
  rule.frame_size = patterns_.slot_count();
  outline_.reads_roster = patterns_.names_all_others;
  if (rule.kind == RuleKind::trigger || rule.kind == RuleKind::knowledge) find_measured_lists(rule);
}

Rule& RuleCompiler::item(const ast::Item& item) {
  const std::vector<Expr>& parts = item.parts;
  Rule& rule = new_rule(RuleKind::statement, item.name.text, item.span);
  patterns_.rule = item.span;
  if (defines_builtin(item)) {
    const auto first = compilation_.redefined.find({parts[0].text, parts[0].args.size()});
    if (first == compilation_.redefined.end() || first->second.begin == item.span.begin) refuse_builtin(parts[0]);
    return rule;
  }
  switch (item.kind) {
    case ast::ItemKind::knowledge:
      knowledge(rule, parts[0], &parts[1]);
      if (!item.common) break;
      check_common(parts[0], true);
      check_common(parts[1], false);
      break;
    case ast::ItemKind::trigger:
      trigger(rule, parts[0]);
      break;
    case ast::ItemKind::action:
      action(rule, parts[0], parts[1]);
      break;
    case ast::ItemKind::tropism:
      rule.kind = RuleKind::tropism;
      tropism(rule, parts[0], parts[1], parts[2]);
      break;
    case ast::ItemKind::import:  // Its facts need no rule.
      break;
    case ast::ItemKind::statement: {
      const Expr& formula = parts[0];
      const bool is_attitude = is_modal(formula) && is_own(formula) && (formula.text == "D" || formula.text == "I");
      const bool is_belief = (is_callable(formula) || formula.form == Form::complement) && !is_attitude;
      if (is_belief && patterns_.boundness(formula) != Bound::yes) {
        knowledge(rule, formula, nullptr);
      } else {
        effects(formula);
      }
    }
  }
  finish(rule);
  return rule;
}

const Rule& RuleCompiler::query(std::string name, Span span, const Expr* agent, const Expr& asked) {
  Rule& rule = new_rule(RuleKind::query, std::move(name), span);
  rule.head.agent = Term::anonymous();
  if (agent != nullptr) {
    patterns_.selfless = "the name of the agent to be tested";
    rule.head.agent = patterns_.pattern(*agent);
    patterns_.selfless = {};
    patterns_.bind(*agent);
  }
  rule.condition = goals(Goal::Op::solved, [&] { condition(asked); });
  note_named(rule);
  finish(rule);
  return rule;
}

void RuleCompiler::knowledge(Rule& rule, const Expr& head, const Expr* body) {
  if (is_modal(head) && is_own(head) && head.text == "B" && !is_modal(head.args.back())) {
    rule.head.act = patterns_.indexed(head.args.back());
  } else if (!refuse_builtin(head)) {
    rule.head.act = patterns_.indexed(head);
  }
  const Term act = rule.head.act;
  const bool is_model = is_modality(act.sense()) && (act.arg(0) != Term::self() || act.sense() >= Sense::uncertainty);
  const bool is_formula = act.sense() > Sense::done && !is_model;
  if (act && (!act.has_node() || act.functor() == &no_functor || is_formula)) {
    compilation_.error(head.span, "a knowledge rule must conclude one belief",
                       "write a head such as `p(X)`, `~p(X)` or `B(r, p(X))`");
  }
  rule.kind = RuleKind::knowledge;
  patterns_.bind(head, Bound::maybe);
  std::vector<Hoisted> in_head = std::exchange(patterns_.hoisted, {});
  if (body == nullptr && in_head.empty()) return;
  rule.condition = goals(Goal::Op::proceed, [&] {
    if (body != nullptr) condition(*body);
    patterns_.hoisted = std::move(in_head);
    compute_hoisted();
  });
}

void RuleCompiler::trigger(Rule& rule, const Expr& whole) {
  rule.kind = RuleKind::trigger;
  if (whole.form != Form::implication) {
    return compilation_.error(
        whole.span, "a trigger must have the form `condition -> effects`",
        whole.form == Form::disjunction
            ? "`|` binds more loosely than `->`: write `(a | b) -> e`, or `c -> (c1 -> e1 | c2 -> e2)`"
            : "say when it fires; `true -> effects` fires once");
  }
  rule.condition = goals(Goal::Op::solved, [&] { condition(whole.args[0]); });
  note_named(rule);
  // Only the condition can wake the trigger, so only its mentions matter to the check on `now`.
  const auto predicates = outline_.predicates;
  const auto unwakeable = outline_.unwakeable;
  effects(whole.args[1]);
  outline_.predicates = predicates;
  outline_.unwakeable = unwakeable;
}

void RuleCompiler::action(Rule& rule, const Expr& head, const Expr& body) {
  rule.kind = RuleKind::action;
  if (is_speech(head) || is_thread_event(head) || own_action(head) != ActKind::declared) {
    compilation_.error(head.span,
                       fmt::format("`{}` is {}, and cannot be declared as an action", head.text,
                                   is_speech(head) ? "a performative" : "built in"),
                       "choose another name");
  }
  rule.head.act = patterns_.indexed(head);
  patterns_.bind(head);
  head_arithmetic(rule);
  action_body(rule, body);
}

void RuleCompiler::tropism(Rule& rule, const Expr& agent, const Expr& written, const Expr& body) {
  const Expr& act = written.form == Form::in_conversation ? written.args[0] : written;
  Head& head = rule.head;
  head.agent = patterns_.indexed(agent);
  head.is_message = is_speech(act) || is_thread_event(act);
  Rule* const outer = on_action_;
  const Reason around = reason_;
  if (head.is_message) {
    head.act = terms_.atom(act.text);
    head.receiver = patterns_.indexed(act.args[0]);
    head.content = patterns_.indexed(act.args[1]);
    head.protocol = protocol_pattern(act);
  } else {
    if (act.form != Form::variable) own_action(act);
    head.act = patterns_.indexed(act);
    head.outcome_act = patterns_.new_slot("_action", act.span);
    head.outcome = patterns_.new_slot("_outcome", act.span);
    on_action_ = &rule;
    offer_reason(rule, body);
  }
  if (&act != &written) head.conversation = patterns_.indexed(written.args[1]);
  patterns_.bind(agent);
  patterns_.bind(written);
  head_arithmetic(rule);
  effects(body);
  on_action_ = outer;
  reason_ = around;
}

void RuleCompiler::head_arithmetic(Rule& rule) {
  if (!patterns_.hoisted.empty()) rule.condition = goals(Goal::Op::solved, [&] { compute_hoisted(); });
  note_named(rule);
}

void RuleCompiler::note_named(Rule& rule) {
  for (const auto& [name, variable] : patterns_.scope) {
    if (variable.slot.tag() == Term::Tag::slot) rule.named.push_back(variable.slot.slot_index());
  }
  std::ranges::sort(rule.named);
}

bool RuleCompiler::is_speech(const Expr& act) const {
  return act.form == Form::compound && (act.args.size() == 2 || act.args.size() == 3) &&
         language_.has_performative(act.text);
}

bool RuleCompiler::is_thread_event(const Expr& act) {
  return act.form == Form::compound && (act.args.size() == 2 || act.args.size() == 3) &&
         (act.text == "timeout" || act.text == "ended");
}

ActKind RuleCompiler::own_action(const Expr& act) {
  if (!is_callable(act)) {
    compilation_.error(act.span, "this is not an act",
                       act.form == Form::subtract ? "a name has `_` for `-`, as in `accept_proposal`"
                                                  : "write an action, or `performative(Receiver, Content)`");
    return ActKind::declared;
  }
  const std::size_t arity = act.args.size();
  if (act.text == "print" && arity > 0) return ActKind::print;
  if (act.text == "wait" && (arity == 1 || arity == 2)) return ActKind::wait;
  if (act.text == "spawn" && arity == 2) return ActKind::spawn;
  if (act.text == "stop" && arity == 0) return ActKind::stop;
  if (act.text == "fail" && arity == 1 && !yields(act, "action fail")) return ActKind::fail;
  if (act.text == "await" && arity == 1 && !yields(act, "action await")) return ActKind::await;
  if (arity <= max_arity)
    outline_.actions.push_back({terms_.symbol(act.text, static_cast<std::uint32_t>(arity)), act.span});
  return ActKind::declared;
}

Term RuleCompiler::protocol_pattern(const Expr& act) {
  if (act.args.size() < 3) return Term::anonymous();
  const Term protocol = patterns_.indexed(act.args[2]);
  check_protocol(act.args[2], protocol);
  return protocol;
}

void RuleCompiler::check_protocol(const Expr& written, Term protocol) {
  if (written.form == Form::variable || language_unknown || language_.protocol(protocol) != nullptr) return;
  if (compilation_.has_error_at(written.span)) return;
  std::vector<std::string> known;
  for (const Protocol* spoken : language_.protocols) known.emplace_back(spoken->name.text());
  unknown_protocol(compilation_, {std::string(compilation_.program.sources.text(written.span)), written.span}, known);
}

Term RuleCompiler::act_pattern(const Expr& act) {
  if (!is_speech(act)) return patterns_.indexed(act);
  return patterns_.make(act.text,
                        {patterns_.indexed(act.args[0]), patterns_.indexed(act.args[1]), protocol_pattern(act)});
}

Term RuleCompiler::intention_pattern(const Expr& intended, Term& conversation) {
  outline_.reads.add(Space::intention);
  const bool placed = intended.form == Form::in_conversation;
  const Expr& act = placed ? intended.args[0] : intended;
  if (act.form != Form::variable && act.form != Form::parameter && !is_speech(act)) own_action(act);
  const Term pattern = act_pattern(act);
  conversation = placed ? patterns_.indexed(intended.args[1]) : Term{};
  if (conversation == Term::anonymous()) conversation = patterns_.temporary(intended.span);
  return patterns_.make(Sense::in_conversation, {pattern, placed ? conversation : Term::anonymous()});
}

bool RuleCompiler::defines_builtin(const ast::Item& item) {
  return (item.kind == ast::ItemKind::statement || item.kind == ast::ItemKind::knowledge) && is_builtin(item.parts[0]);
}

bool RuleCompiler::is_builtin(const Expr& expr) {
  static const std::set<std::pair<std::string_view, std::size_t>> builtins{
      {"DONE", 2},    {"state", 3}, {"conversation", 3}, {"consistent", 1}, {"lookup", 2}, {"forall", 2},
      {"findall", 3}, {"count", 2}, {"member", 2},       {"between", 3},    {"now", 1},    {"length", 2},
      {"min", 2},     {"max", 2},   {"sum", 2},          {"sort", 2},       {"entails", 1}};
  return expr.form == Form::compound && builtins.contains({expr.text, expr.args.size()});
}

}  // namespace tropism
