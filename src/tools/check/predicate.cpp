#include "tools/check/predicate.hpp"

#include "language/compile/environments.hpp"
#include "language/compile/names.hpp"
#include "language/compile/store_predicates.hpp"
#include "language/compile/walk.hpp"

namespace tropism::check {
namespace {

void state(Term belief, std::vector<Term>& statements) {
  if (belief.sense() == Sense::conjunction) {
    for (const Term part : belief.args()) state(part, statements);
  } else if (belief.sense() == Sense::belief && !belief.arg(0).is_ground()) {
    state(belief.arg(1), statements);
  } else if (belief) {
    statements.push_back(belief);
  }
}

std::vector<Term> beliefs_stated_in(const RuleSet& rules) {
  std::vector<Term> statements;
  for (const Initial& initial : rules.initial) state(initial.fact, statements);
  for (const Rule* rule : with_nested(rules)) {
    if (rule->kind == RuleKind::knowledge) state(rule->head.act, statements);
    for (const Effect& effect : rule->effects) {
      if (effect.op == Effect::Op::believe || effect.op == Effect::Op::set) state(effect.term, statements);
    }
  }
  if (rules.habitat == nullptr) return statements;
  for (const Term there : beliefs_stated_in(*rules.habitat)) {
    if (is_percept(there)) state(there.arg(1), statements);
    if (!there.has_node()) statements.push_back(there);
  }
  return statements;
}

/// The heads of the actions of its environment. Each has the actor first.
std::vector<Term> errands_of(const RuleSet& rules) {
  std::vector<Term> heads;
  if (rules.habitat == nullptr) return heads;
  for (const Rule* rule : rules.habitat->all) {
    if (rule->kind == RuleKind::action && rule->head.act.arity() > 0) heads.push_back(rule->head.act);
  }
  return heads;
}

}  // namespace

std::string Predicate::text() const {
  std::string text = name;
  for (std::size_t index = 0; index < arity; ++index) text += index == 0 ? "(_" : ", _";
  if (arity > 0) text += ')';
  if (form == Sense::done) return "DONE(" + text + ")";
  return form == Sense::complement ? "~" + text : text;
}

std::optional<Predicate> predicate_of(Term literal) {
  const Sense form = literal.sense();
  const Term core = form == Sense::complement || form == Sense::done ? literal.arg(0) : literal;
  if (core.sense() != Sense::plain || core.functor() == &no_functor) return std::nullopt;
  return Predicate{form, std::string(core.functor()->name()), core.arity()};
}

Term sketch_of(const Predicate& predicate, Terms& terms, Term anything) {
  const std::vector<Term> args(predicate.arity, anything);
  const Symbol* functor = terms.symbol(predicate.name, static_cast<std::uint32_t>(args.size()));
  const Term core = args.empty() ? Term(functor) : terms.compound(functor, args.data());
  return predicate.form == Sense::plain ? core : terms.compound(predicate.form, {core});
}

std::string hint_for(const Predicate& tested, const std::set<Predicate>& stated) {
  if (is_about_commitments(tested.name, tested.arity))
    return "to read the commitment stores, write `use commitments.` at the top level";
  if (tested.form == Sense::complement && stated.contains({Sense::plain, tested.name, tested.arity}))
    return "`~p` is belief in the opposite of p; write `not p` for the absence of a belief";
  if (tested.name == "reason" && tested.arity == 1)
    return "the built-in `reason(R)` stands only after the `else` of a `try`, or in a rule that tests `failed(A)`, "
           "and only if no file has a belief of that name";
  std::vector<std::string> names;
  for (const Predicate& known : stated) {
    if (known.name == tested.name) return fmt::format("did you mean `{}`?", known.text());
    if (known.arity == tested.arity && known.form == tested.form) names.push_back(known.name);
  }
  return suggest(tested.name, names,
                 tested.form == Sense::done
                     ? "the agent has no such action, and no message that it believes can report it"
                     : "add a fact, a knowledge rule or an effect for it, or have another agent tell it");
}

std::vector<Test> tests_in(const RuleSet& rules) {
  std::vector<Test> tests;
  RuleList testers = with_nested(rules);
  for (const Precondition& precondition : rules.preconditions) testers.push_back(precondition.rule);
  for (const Rule* rule : testers) {
    for (const Goal* goal : goals_of(*rule)) {
      const auto predicate = goal->op == Goal::Op::literal ? predicate_of(goal->a) : std::nullopt;
      if (predicate) tests.push_back({*predicate, goal->span});
    }
  }
  return tests;
}

std::vector<Term> statements_in(const RuleSet& rules, Terms& terms) {
  std::vector<Term> statements = beliefs_stated_in(rules);
  for (const Rule* rule : rules.all) {
    if (rule->kind == RuleKind::action)
      statements.push_back(terms.pattern(terms.symbol(Sense::done), std::array{rule->head.act}));
  }
  for (const Term head : errands_of(rules)) {
    const Symbol* functor = terms.symbol(head.functor()->name(), head.arity() - 1);
    const Term act = head.arity() == 1 ? Term(functor) : terms.pattern(functor, head.args().subspan(1));
    statements.push_back(terms.pattern(terms.symbol(Sense::done), std::array{act}));
  }
  return statements;
}

std::set<Predicate> stated_in(const RuleSet& rules) {
  std::set<Predicate> stated;
  for (const Term belief : beliefs_stated_in(rules)) {
    if (const auto predicate = predicate_of(belief)) stated.insert(*predicate);
  }
  for (const Rule* rule : rules.all) {
    if (rule->kind == RuleKind::action) stated.insert({Sense::done, rule->name, rule->head.act.arity()});
  }
  for (const Term head : errands_of(rules))
    stated.insert({Sense::done, std::string(head.functor()->name()), head.arity() - 1});
  return stated;
}

}  // namespace tropism::check
