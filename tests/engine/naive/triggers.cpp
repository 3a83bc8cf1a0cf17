// Triggers, solved from nothing whenever the answer matters, and the filter.
#include <algorithm>

#include "semantics.hpp"

namespace naive {
namespace {

struct Candidate {
  Instance instance;
  Bindings bindings;
  Conversation* conversation = nullptr;  // of its `DONE(Agent, Act)`
  std::size_t message = 0;               // the newest that matches it
};

void gather_named_variables(const Term& term, Terms& variables) {
  if (term.is_variable() && !term.name().starts_with('_')) variables.push_back(term);
  for (const Term& arg : term.args()) gather_named_variables(arg, variables);
}

/// The instances of one trigger that hold now: oldest desire first, then as found.
std::vector<Candidate> holding(Agent& agent, std::size_t trigger) {
  const Term& condition = agent.rules.triggers[trigger].head;
  Terms variables;
  gather_named_variables(condition, variables);
  std::vector<Candidate> all;
  for (const Solution& solution : solve(agent, condition, {})) {
    spend(agent, 10 + all.size() + agent.firings.size());
    if (solution.faulty) {
      if (agent.faulty_triggers.insert(trigger).second) record_error(agent);
      continue;
    }
    Conversation* conversation = solution.message ? agent.history[*solution.message].conversation : nullptr;
    const Instance instance{trigger, solution.bindings.evaluate(list(variables)).args(), solution.desire, conversation};
    const std::size_t message = solution.message.value_or(0);
    const auto same = std::ranges::find(all, instance, &Candidate::instance);
    if (same == all.end()) {
      all.push_back({instance, solution.bindings, conversation, message});
    } else {
      same->message = std::max(same->message, message);
    }
  }
  std::ranges::stable_sort(all, {}, [](const Candidate& candidate) { return candidate.instance.desire; });
  return all;
}

bool among(const std::vector<Candidate>& candidates, const Instance& instance) {
  return std::ranges::find(candidates, instance, &Candidate::instance) != candidates.end();
}

bool spent(const Agent& agent, const Candidate& candidate) {
  return std::ranges::any_of(agent.firings, [&](const Firing& firing) {
    return !firing.lapsed && firing.instance == candidate.instance && firing.message >= candidate.message;
  });
}

Conversation* reacted_to(const Agent& agent, const Candidate& candidate) {
  if (candidate.conversation != nullptr) return candidate.conversation;
  const auto desire = std::ranges::find(agent.desires, candidate.instance.desire, &Desire::adopted);
  if (desire == agent.desires.end() || desire->origin == nullptr) return nullptr;
  return ended(agent.world->acl, *desire->origin) ? nullptr : desire->origin;
}

bool pursued(const Agent& agent, Stamp desire) {
  return std::ranges::any_of(agent.intentions,
                             [&](const IntentionPtr& i) { return i->context.pursuits.contains(desire); }) ||
         std::ranges::any_of(agent.conversations,
                             [&](const Conversation& c) { return c.live && c.pursuits.contains(desire); });
}

/// The filter. A trigger on a message of the pursuit itself does not wait.
bool waits(const Agent& agent, const Candidate& candidate) {
  const Stamp desire = candidate.instance.desire;
  const Conversation* conversation = reacted_to(agent, candidate);
  if (desire == 0 || (conversation != nullptr && conversation->pursuits.contains(desire))) return false;
  const bool deferred = pursued(agent, desire);
  agent.world->run.deferrals += deferred ? 1 : 0;
  return deferred;
}

void fire(Agent& agent, const Candidate& candidate) {
  const Instance& instance = candidate.instance;
  Context context{{}, {}, stamp(agent)};
  if (Conversation* conversation = reacted_to(agent, candidate)) {
    context.reacts_to = {conversation};
    context.pursuits = conversation->pursuits;
  }
  if (instance.desire != 0) context.pursuits.insert(instance.desire);
  Run& run = agent.world->run;
  run.firings += 1;
  run.refirings +=
      static_cast<int>(std::erase_if(agent.firings, [&](const Firing& old) { return old.instance == instance; }));
  run_rule(agent, agent.rules.triggers[instance.trigger].body, candidate.bindings, {context});
  drop_satisfied_desires(agent);
  settle(agent);
  agent.firings.push_back({instance, candidate.message, !among(holding(agent, instance.trigger), instance)});
}

}  // namespace

bool trigger_all(Agent& agent) {
  std::vector<Candidate> candidates;
  for (std::size_t trigger = 0; trigger < agent.rules.triggers.size(); ++trigger) {
    for (const Candidate& candidate : holding(agent, trigger)) candidates.push_back(candidate);
  }
  for (Firing& firing : agent.firings) firing.lapsed = firing.lapsed || !among(candidates, firing.instance);
  std::erase_if(candidates,
                [&](const Candidate& candidate) { return spent(agent, candidate) || waits(agent, candidate); });
  bool fired = false;
  for (const Candidate& candidate : candidates) {
    if (waits(agent, candidate) || !among(holding(agent, candidate.instance.trigger), candidate.instance)) continue;
    fire(agent, candidate);
    fired = true;
  }
  return fired;
}

}  // namespace naive
