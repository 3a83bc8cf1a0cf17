// Beliefs: one list of ground literals, oldest first.
#include <algorithm>

#include "semantics.hpp"

namespace naive {
namespace {

bool is_attitude_of(const Term& holder, const Term& term) {
  return (term.is("B", 2) || term.is("D", 2) || term.is("I", 2) || term.is("K", 2)) && term[0] == holder;
}

void remove(Agent& agent, const Term& pattern) {
  std::erase_if(agent.beliefs,
                [&](const Belief& belief) { return Bindings().unify(pattern, belief.literal).has_value(); });
}

/// A model is kept as its holder would keep it, at any depth.
Terms displaced_by(const Term& literal) {
  Terms all = {complement(literal)};
  if (!literal.is("B", 2)) return all;
  all.push_back(compound("D", literal.args()));
  for (const Term& inner : displaced_by(literal[1])) all.push_back(compound("B", {literal[0], inner}));
  return all;
}

/// Another's goal that it is already taken to believe.
bool is_achieved_goal(const Agent& agent, const Term& literal) {
  return literal.is("D", 2) && literal[0] != agent.name &&
         std::ranges::find(agent.beliefs, compound("B", literal.args()), &Belief::literal) != agent.beliefs.end();
}

void add(Agent& agent, const Term& literal, const Conversation* lasts_for) {
  if (is_achieved_goal(agent, literal)) return;
  for (const Term& old : displaced_by(literal)) remove(agent, old);

  const auto held = std::ranges::find(agent.beliefs, literal, &Belief::literal);
  if (held == agent.beliefs.end()) {
    agent.beliefs.push_back({literal, {}});
    if (lasts_for != nullptr) agent.beliefs.back().lasts_for.push_back(lasts_for);
  } else if (lasts_for == nullptr) {
    held->lasts_for.clear();
  } else if (!held->lasts_for.empty()) {
    held->lasts_for.push_back(lasts_for);
  }
}

}  // namespace

Term normal_form(const Term& formula, const Term& believer) {
  if (formula.is("&", 2) || formula.is("|", 2) || formula.is("->", 2) || formula.is("not", 1)) {
    return formula.map([&](const Term& part) { return normal_form(part, believer); });
  }
  if (formula.is("K", 2) && formula[1].is("~", 1)) return compound("K", {formula[0], formula[1][0]});
  if (!formula.is("B", 2)) return formula;
  const Term& holder = formula[0];
  if (holder == believer) return normal_form(formula[1], holder);
  Terms parts = operands("&", normal_form(formula[1], holder));
  for (Term& part : parts) {
    if (!is_attitude_of(holder, part)) part = compound("B", {holder, part});
  }
  return chain("&", parts);
}

void believe(Agent& agent, const Term& formula, const Conversation* lasts_for) {
  for (const Term& literal : operands("&", normal_form(formula, agent.name))) add(agent, literal, lasts_for);
}

void forget(Agent& agent, const Term& pattern) {
  for (const Term& literal : operands("&", normal_form(pattern, agent.name))) {
    if (literal.is("K", 2) && literal[0] == agent.name) {
      remove(agent, literal[1]);
      remove(agent, complement(literal[1]));
    } else {
      remove(agent, literal);
    }
  }
}

void set_belief(Agent& agent, const Term& literal) {
  std::erase_if(agent.beliefs, [&](const Belief& belief) {
    const Term& old = belief.literal;
    return old.same_functor(literal) && old != literal &&
           std::equal(old.args().begin(), old.args().end() - 1, literal.args().begin());
  });
  believe(agent, literal);
}

}  // namespace naive
