// Desires: adopted unless they hold, dropped once they do.
#include <algorithm>

#include "semantics.hpp"

namespace naive {

bool satisfied(const Agent& agent, const Term& formula) {
  if (formula.is("&", 2)) return satisfied(agent, formula[0]) && satisfied(agent, formula[1]);
  if (formula.is("|", 2)) return satisfied(agent, formula[0]) || satisfied(agent, formula[1]);
  if (formula.is("->", 2)) return !satisfied(agent, formula[0]) || satisfied(agent, formula[1]);
  if (formula.is("not", 1)) return !satisfied(agent, formula[0]);
  return !believed(agent, formula).empty();
}

void adopt(Agent& agent, const Term& formula, Conversation* origin) {
  const Term wanted = normal_form(formula, agent.name);
  if (std::ranges::find(agent.desires, wanted, &Desire::formula) != agent.desires.end()) return;
  for (const Term& conjunct : operands("&", wanted)) {
    if (conjunct.is("DONE", 1)) forget(agent, conjunct);
  }
  if (!satisfied(agent, wanted)) agent.desires.push_back({wanted, stamp(agent), origin});
}

void drop_satisfied_desires(Agent& agent) {
  std::vector<Desire> kept = agent.desires;
  std::erase_if(kept, [&](const Desire& desire) { return satisfied(agent, desire.formula); });
  agent.desires = kept;
}

}  // namespace naive
