// Effects, left to right. What remains of a rule is a stack of blocks, so that an action can pause at a step.
#include <algorithm>
#include <ranges>

#include "semantics.hpp"

namespace naive {
namespace {

bool is_own(const Agent& agent, const char* modality, const Term& term) {
  return term.is(modality, 2) && term[0] == agent.name;
}

const Happening* outcome(const Activation& activation) {
  return activation.cause != nullptr && activation.cause->conversation == nullptr ? activation.cause : nullptr;
}

std::optional<Block> first_branch(const Agent& agent, const Term& branches, const Bindings& bindings,
                                  const Activation& activation) {
  for (const Term& branch : operands("|", branches)) {
    const Solutions solutions = solve(agent, branch[0], bindings, outcome(activation));
    if (solutions.empty()) continue;
    if (solutions.front().faulty) throw RuleError();
    return block(branch[1], solutions.front().bindings);
  }
  return std::nullopt;
}

void take_away(Agent& agent, const Term& pattern) {
  if (is_own(agent, "I", pattern)) {
    drop_intentions(agent, pattern[1]);
  } else if (is_own(agent, "D", pattern)) {
    const Term wanted = normal_form(pattern[1], agent.name);
    std::erase_if(agent.desires,
                  [&](const Desire& desire) { return Bindings().unify(wanted, desire.formula).has_value(); });
  } else {
    forget(agent, pattern);
  }
}

void change_mind(Agent& agent, const Term& effect, const Bindings& bindings, const Activation& activation) {
  if (effect.is("not", 1)) {
    take_away(agent, bindings.evaluate(effect[0]));
  } else if (effect.is("(set)", 1)) {
    set_belief(agent, bindings.value(effect[0]));
  } else if (is_own(agent, "D", bindings.value(effect))) {
    adopt(agent, bindings.value(effect[1]), activation.cause != nullptr ? activation.cause->conversation : nullptr);
  } else if (!effect.is("true", 0)) {
    believe(agent, bindings.value(effect));
  }
}

/// Takes the nested rules that follow along with the intention.
void form_intention(Agent& agent, const Term& act, Block& current, const Activation& activation) {
  const IntentionPtr intention = intend(agent, act, current.bindings, activation.context, activation.action != nullptr);
  intention->step_of = activation.action;
  for (; !current.effects.empty() && current.effects.front().is("(after)", 3); current.effects.pop_front()) {
    const Term& nested = current.effects.front();
    intention->nested.push_back({{"", list({nested[0], nested[1]}), nested[2]}, current.bindings, activation.context});
  }
}

/// Says how the rule stands if this effect stops it.
std::optional<Progress> do_next(Agent& agent, std::vector<Block>& rest, const Activation& activation, Reason& reason) {
  const Term effect = rest.back().effects.front();
  const Bindings bindings = rest.back().bindings;
  rest.back().effects.pop_front();
  if (effect.is("->", 2) || effect.is("|", 2)) {
    const auto branch = first_branch(agent, effect, bindings, activation);
    if (branch) rest.push_back(*branch);
    if (branch || !activation.action) return std::nullopt;
    reason = compound("no_branch", {activation.action->act});
    return Progress::failed;
  }
  if (effect.is("(try)", 2)) {
    rest.emplace_back(block(effect[0], bindings)).otherwise = effect[1];
  } else if (effect.is("while", 1)) {
    if (const auto pass = first_branch(agent, effect[0], bindings, activation)) {
      rest.back().effects.push_front(effect);
      rest.emplace_back(*pass).is_pass = true;
    }
  } else if (effect.is("(each)", 1)) {
    const Solutions solutions = solve(agent, effect[0][0], bindings, outcome(activation));
    if (std::ranges::any_of(solutions, &Solution::faulty)) throw RuleError();
    for (const Solution& solution : std::views::reverse(solutions))
      rest.emplace_back(block(effect[0][1], solution.bindings)).is_pass = true;
  } else if (effect.is("I", 2) && bindings.value(effect[0]) == agent.name) {
    form_intention(agent, effect[1], rest.back(), activation);
    if (activation.action) return Progress::waiting;
  } else {
    change_mind(agent, effect, bindings, activation);
  }
  return std::nullopt;
}

/// The variables of an action's head keep their values.
void keep_results(const Term& head, const Bindings& inner, Bindings& outer) {
  if (head.is_variable()) outer = outer.unify(head, inner.evaluate(head)).value_or(outer);
  for (const Term& part : head.args()) keep_results(part, inner, outer);
}

void leave_block(std::vector<Block>& rest, const Activation& activation) {
  const Block left = rest.back();
  rest.pop_back();
  if (activation.action && !left.is_pass) keep_results(activation.action->head, left.bindings, rest.back().bindings);
}

}  // namespace

Block block(const Term& effects, const Bindings& bindings) {
  const Terms all = operands("&", effects);
  return {{all.begin(), all.end()}, bindings};
}

Term with_reason(const Term& effects, const Term& reason) {
  if (effects.is("reason", 1)) return compound("=", {effects[0], reason});
  if (effects.is("(try)", 2)) return compound("(try)", {with_reason(effects[0], reason), effects[1]});
  return effects.is("(after)", 3) ? effects : effects.map([&](const Term& part) { return with_reason(part, reason); });
}

bool recover(std::vector<Block>& rest, const Term& reason) {
  while (!rest.empty()) {
    const std::optional<Term> otherwise = rest.back().otherwise;
    rest.pop_back();
    if (!otherwise) continue;
    rest.push_back(block(with_reason(*otherwise, reason), rest.back().bindings));
    return true;
  }
  return false;
}

Progress carry_out(Agent& agent, std::vector<Block>& rest, const Activation& activation, Reason& reason) {
  try {
    while (rest.size() > 1 || !rest.back().effects.empty()) {
      spend(agent, 1);
      if (rest.back().effects.empty()) {
        leave_block(rest, activation);
      } else if (const auto progress = do_next(agent, rest, activation, reason)) {
        return *progress;
      }
      if (activation.action && activation.action->over) break;
    }
    return Progress::finished;
  } catch (const RuleError&) {
    record_error(agent);
    reason = error_reason();
    return Progress::failed;
  }
}

void run_rule(Agent& agent, const Term& effects, const Bindings& bindings, const Activation& activation) {
  std::vector<Block> rest = {block(effects, bindings)};
  Reason reason;
  carry_out(agent, rest, activation, reason);
}

}  // namespace naive
