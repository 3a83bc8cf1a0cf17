#include "tools/check/sought.hpp"

#include "language/compile/walk.hpp"
#include "tools/check/predicate.hpp"

namespace tropism::check {
namespace {

void add_conjuncts(Term formula, std::vector<Term>& conjuncts) {
  if (formula.sense() == Sense::conjunction) {
    for (const Term part : formula.args()) add_conjuncts(part, conjuncts);
  } else if (formula.sense() == Sense::belief) {
    add_conjuncts(formula.arg(1), conjuncts);
  } else {
    conjuncts.push_back(formula);
  }
}

std::vector<Term> states_of(const Language& language) {
  std::vector<Term> states;
  for (const Protocol* protocol : language.protocols) {
    states.insert(states.end(), {protocol->start().term, protocol->broken().term});
    for (const State& state : protocol->states) {
      for (const Arc* arc : arcs_of(state)) states.push_back(arc->target);
    }
  }
  return states;
}

}  // namespace

std::optional<Sought> sought_by(const Goal& goal) {
  std::optional<Sought> sought;
  if (goal.op == Goal::Op::literal) sought = {Space::belief, goal.a, &Cast::beliefs, "come to believe"};
  if (goal.op == Goal::Op::desire) sought = {Space::desire, goal.a, &Cast::desires, "come to desire"};
  if (goal.op == Goal::Op::mirror && goal.space == Space::intention)
    sought = {goal.space, goal.a.arg(0), &Cast::acts, "come to intend"};
  if (goal.op == Goal::Op::mirror && goal.space == Space::state)
    sought = {goal.space, goal.a.arg(2), &Cast::beliefs, "have a thread in"};
  return sought && predicate_of(sought->pattern) ? sought : std::nullopt;
}

std::vector<Term> sources_of(const Sought& sought, const RuleSet& rules, Terms& terms) {
  if (sought.space == Space::belief) return statements_in(rules, terms);
  if (sought.space == Space::state) return states_of(*rules.language);
  std::vector<Term> sources;
  for (const Rule* rule : with_nested(rules)) {
    // Its inhabitants may ask for any of an environment's actions.
    if (rules.environment && sought.space == Space::intention && rule->kind == RuleKind::action)
      sources.push_back(rule->head.act);
    for (const Effect& effect : rule->effects) {
      if (sought.space == Space::desire && effect.op == Effect::Op::adopt) add_conjuncts(effect.term, sources);
      if (sought.space != Space::intention || effect.op != Effect::Op::intend) continue;
      const Intent& intent = *effect.intent;
      const std::array message{Term::anonymous(), Term::anonymous(), Term::anonymous()};
      sources.push_back(intent.kind == ActKind::speech ? terms.pattern(terms.symbol(intent.act.text(), 3), message)
                                                       : intent.act);
    }
  }
  return sources;
}

}  // namespace tropism::check
