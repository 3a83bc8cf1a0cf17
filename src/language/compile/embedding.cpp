#include "language/compile/embedding.hpp"

#include <fmt/core.h>

#include <charconv>

#include "language/compile/rule_compiler.hpp"
#include "language/compile/settings.hpp"

namespace tropism {
namespace {

const Symbol* signature(std::string_view text, Terms& terms) {
  const std::size_t slash = text.rfind('/');
  std::uint32_t arity = max_arity + 1;
  if (slash != std::string_view::npos) std::from_chars(text.begin() + slash + 1, text.end(), arity);
  if (arity > max_arity)
    throw InputError(fmt::format("cannot bind {}: it needs a name and at most {} arguments", text, max_arity));
  return terms.symbol(text.substr(0, slash), arity);
}

[[noreturn]] void refuse(const Symbol* functor, std::string_view what) {
  throw InputError(fmt::format("cannot bind `{}`, which is {}; choose another name", functor->name(), what));
}

bool is_builtin_predicate(const Symbol* functor) {
  ast::Expr call;
  call.form = functor->arity == 0 ? ast::Form::atom : ast::Form::compound;
  call.text = functor->name();
  call.args.resize(functor->arity);
  return functor->sense != Sense::plain || RuleCompiler::is_builtin(call);
}

const Rule& asking_rule(Program& program, const Symbol* predicate, Span span) {
  Outline& outline = program.store.outlines.emplace_back();
  outline.unwakeable.push_back({predicate, span});
  std::vector<Term> args;
  for (std::uint32_t index = 0; index < predicate->arity; ++index) {
    const Term name = outline.slots.emplace_back(Slot{program.terms.atom(fmt::format("A{}", index + 1))}).name;
    args.push_back(Term::slot(index, name.functor()));
  }
  Goal& proceed = program.store.goals.emplace_back();
  proceed.op = Goal::Op::proceed;
  Goal& ask = program.store.goals.emplace_back();
  ask.op = Goal::Op::ask;
  ask.a = program.terms.pattern(predicate, args);
  ask.next = &proceed;
  Rule& rule = program.store.rules.emplace_back();
  rule.kind = RuleKind::knowledge;
  rule.frame_size = predicate->arity;
  rule.head.act = ask.a;
  rule.condition = &ask;
  rule.outline = &outline;
  rule.span = span;
  return rule;
}

}  // namespace

Embedding read_embedding(const std::vector<std::string>& settings, Terms& terms) {
  Embedding embedding;
  for (const std::string_view setting : settings) {
    const std::string_view name = setting_name(setting);
    const std::string_view value = setting_value(setting);
    if (name == clock_setting) {
      embedding.is_used = true;
      embedding.has_real_clock = value == "real";
    } else if (name == select_setting) {
      embedding.selects = true;
    } else if (name == action_setting) {
      const Symbol* action = embedding.actions.emplace_back(signature(value, terms));
      const std::string_view word = action->name();
      if (word == "print" || word == "wait" || word == "spawn" || word == "stop") refuse(action, "built in");
    } else if (name == predicate_setting) {
      const Symbol* predicate = embedding.predicates.emplace_back(signature(value, terms));
      if (is_builtin_predicate(predicate)) refuse(predicate, "built in");
    }
  }
  return embedding;
}

void add_bindings(Program& program, RuleSet& rules) {
  for (const Symbol* action : program.embedding.actions) {
    if ((action->arity == 2 || action->arity == 3) && rules.language->has_performative(action->name()))
      refuse(action, "a performative");
  }
  for (const Symbol* predicate : program.embedding.predicates)
    rules.add_knowledge(asking_rule(program, predicate, rules.span));
}

}  // namespace tropism
