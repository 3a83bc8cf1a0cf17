#include "engine/runtime/spawner.hpp"

#include "engine/runtime/interpreter.hpp"
#include "language/term/class_values.hpp"

namespace tropism {

Spawner::Spawner(Interpreter& interpreter) : interpreter_(interpreter), world_(interpreter.world()) {}

void Spawner::spawn(Agent& agent, Intention& intention) {
  const Term wanted = intention.act.arg(0);
  const Term plan = intention.act.arg(1);
  const Term name = wanted.sense() == Sense::blank ? unused_name(plan) : wanted;
  const RuleSet* rules = rules_to_spawn(name, plan);
  if (rules != nullptr && !world_.site->is_home_of(name)) {
    agent.is_suspended = true;
    return world_.site->ask_to_spawn(agent, name, wanted, plan);
  }
  intention.act = world_.terms.compound(intention.act.functor(), {name, plan});
  if (rules == nullptr) return interpreter_.fail(intention, "error", world_.terms.string(obstacle(name, plan)));
  create(*rules, name);
  interpreter_.conclude(intention);
}

Term Spawner::spawn_for(const Agent& asker, Term wanted, Term plan) {
  const Term name = wanted.sense() == Sense::blank ? unused_name(plan) : wanted;
  const RuleSet* rules = rules_to_spawn(name, plan);
  if (rules == nullptr || !world_.site->is_home_of(name)) return {};
  if (world_.observer != nullptr) world_.observer->spawning_for(asker);
  create(*rules, name);
  return name;
}

void Spawner::hear(Agent& asker, Term made) {
  if (!std::exchange(asker.is_suspended, false) || asker.running.empty()) return;
  Intention& intention = asker.running.back();
  interpreter_.interpose(asker, [&] {
    // The news that came with a refusal makes this fail, or for a blank, try the next name.
    if (!made) return spawn(asker, intention);
    intention.act = world_.terms.compound(intention.act.functor(), {made, intention.act.arg(1)});
    interpreter_.conclude(intention);
  });
}

/// `plan(N)`, with the least N that no agent has had. A capital would need quotes wherever the name is written.
Term Spawner::unused_name(Term plan) {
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

/// Why the spawn must fail. Empty if it need not.
std::string_view Spawner::obstacle(Term name, Term plan) const {
  const RuleSet* rules = world_.program.plan_to_spawn(plan);
  if (rules == nullptr) return "there is no such plan";
  if (name.sense() == Sense::cons || name.sense() == Sense::nil || name == world_.terms.atom("allother") ||
      (rules->of_class != nullptr && is_class_null(name)))
    return "that cannot name an agent";
  if (world_.find(name) != nullptr) return "the name has been used";
  if (world_.agents.size() >= max_agents) return "there are too many agents";
  const auto& placement = world_.program.placement;
  const bool is_apart = placement && rules->habitat != nullptr &&
                        placement->home_of(world_.bindings, name) != world_.find(rules->habitat->environment)->node;
  return is_apart ? "the name is placed on another node than its environment" : "";
}

const RuleSet* Spawner::rules_to_spawn(Term name, Term plan) const {
  return obstacle(name, plan).empty() ? world_.program.plan_to_spawn(plan) : nullptr;
}

void Spawner::create(const RuleSet& rules, Term name) {
  Agent& agent = world_.add_agent(rules, name, {});
  world_.site->announce(agent);
  world_.note_roster();
  interpreter_.initialise(agent);
}

}  // namespace tropism
