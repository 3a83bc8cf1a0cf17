// Percepts, worked out from nothing after every round, and the actions that inhabitants leave to their environment.
#include <algorithm>
#include <utility>

#include "semantics.hpp"

namespace naive {

bool update_percepts(Agent& inhabitant) {
  const Term percept(Kind::variable, "Percept");
  Terms now;
  for (const Solution& solution : believed(*inhabitant.environment, compound("percept", {inhabitant.name, percept})))
    now.push_back(solution.bindings.value(percept));
  const Terms before = inhabitant.percepts;
  std::erase_if(inhabitant.percepts, [&](const Term& held) { return std::ranges::count(now, held) == 0; });
  for (const Term& each : now) {
    if (std::ranges::count(inhabitant.percepts, each) == 0) inhabitant.percepts.push_back(each);
  }
  return inhabitant.percepts != before;
}

bool send_errand(Agent& actor, const IntentionPtr& action) {
  if (actor.environment == nullptr) return false;
  auto errand = std::make_shared<Intention>();
  Terms args = action->act.args();
  args.insert(args.begin(), actor.name);
  errand->act = compound(action->act.name(), args);
  const auto has = [](const Agent& agent, const Term& act) {
    return std::ranges::any_of(agent.rules.actions, [&](const Rule& clause) { return clause.head.same_functor(act); });
  };
  if (has(actor, action->act) || !has(*actor.environment, errand->act)) return false;
  for (const std::size_t place : action->results) errand->results.push_back(place + 1);
  errand->actor = &actor;
  errand->errand = action;
  actor.world->errands.push_back(errand);
  return true;
}

void report_errand(Agent& environment, const Intention& action, const Reason& reason) {
  const Terms args(action.act.args().begin() + 1, action.act.args().end());
  const Term done = args.empty() ? atom(action.act.name()) : compound(action.act.name(), args);
  environment.world->outcomes.emplace_back(
      action.actor, Mail{.sort = Mail::Sort::outcome, .target = done, .wait = action.errand, .reason = reason});
}

void update_inhabitants(World& world) {
  for (const auto& agent : world.agents) {
    if (agent->environment == nullptr || agent->stopped || !update_percepts(*agent)) continue;
    drop_satisfied_desires(*agent);
    agent->busy = true;
  }
  for (const auto& [actor, mail] : std::exchange(world.outcomes, {})) actor->mailbox.push_back(mail);
  for (const IntentionPtr& errand : std::exchange(world.errands, {})) {
    errand->actor->environment->intentions.push_back(errand);
    errand->actor->environment->busy = true;
  }
}

}  // namespace naive
