// `spawn`, here or on another node. An agent that has asked another node runs no cycle until it has the answer, so
// whatever it does next comes after the spawn, as on one machine.
#include <algorithm>

#include "engine/runtime/cluster.hpp"
#include "language/term/class_values.hpp"

namespace tropism {

void Interpreter::spawn(Intention& intention) {
  const Term wanted = intention.act.arg(0);
  const Term plan = intention.act.arg(1);
  const Term name = wanted.sense() == Sense::blank ? unused_name(plan) : wanted;
  const RuleSet* rules = rules_to_spawn(name, plan);
  if (rules != nullptr && !world_.is_home_of(name)) {
    agent_->is_suspended = true;
    return world_.cluster->ask_to_spawn(world_.placement->home_of(bindings_, name), *agent_, wanted, plan);
  }
  intention.act = world_.terms.compound(intention.act.functor(), {name, plan});
  if (rules != nullptr) create(*rules, name);
  conclude(intention, rules != nullptr);
}

Term Interpreter::spawn_for_another_node(Term wanted, Term plan) {
  const Term name = wanted.sense() == Sense::blank ? unused_name(plan) : wanted;
  const RuleSet* rules = rules_to_spawn(name, plan);
  if (rules == nullptr || !world_.is_home_of(name)) return {};
  create(*rules, name);
  return name;
}

void Interpreter::hear_of_spawn(Agent& asker, Term made) {
  if (!std::exchange(asker.is_suspended, false) || asker.running.empty()) return;
  Intention& intention = asker.running.back();
  attend(asker);
  if (world_.observer != nullptr) world_.observer->cycle_began(asker);
  if (made) {
    intention.act = world_.terms.compound(intention.act.functor(), {made, intention.act.arg(1)});
    conclude(intention, true);
  } else {
    // The news that came with the refusal makes this fail, or for a blank, try the next name.
    spawn(intention);
  }
  settle();
  world_.wake(asker);
  if (world_.observer != nullptr) world_.observer->cycle_ended(asker);
}

/// `plan(N)`, with the least N that no agent has had. A capital would need quotes wherever the name is written.
Term Interpreter::unused_name(Term plan) {
  if (plan.kind() != Kind::atom) return plan;
  std::string stem(plan.text());
  if (!stem.empty() && stem[0] >= 'A' && stem[0] <= 'Z') stem[0] = static_cast<char>(stem[0] - 'A' + 'a');
  const Symbol* functor = world_.terms.symbol(stem, 1);
  // Names are never given up, so the search can go on from where it last ended.
  for (std::int64_t& number = least_unused_.try_emplace(stem, 1).first->second;; ++number) {
    const Term name = world_.terms.compound(functor, {world_.terms.integer(number)});
    if (world_.find(name) == nullptr) return name;
  }
}

/// Null if the spawn must fail.
const RuleSet* Interpreter::rules_to_spawn(Term name, Term plan) const {
  const RuleSet* rules = world_.program.plan_to_spawn(plan);
  const bool is_list = name.sense() == Sense::cons || name.sense() == Sense::nil || name == allother_;
  if (rules == nullptr || is_list || world_.find(name) != nullptr || world_.agents.size() >= max_agents) return nullptr;
  return rules->of_class != nullptr && is_class_null(name) ? nullptr : rules;
}

void Interpreter::create(const RuleSet& rules, Term name) {
  Agent& agent = world_.add_agent(rules, name, {});
  if (world_.cluster) world_.cluster->announce(agent);
  world_.note_roster();
  initialise(agent);
}

}  // namespace tropism
