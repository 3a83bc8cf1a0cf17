#include "engine/runtime/deadlock.hpp"

#include <fmt/core.h>

#include <unordered_map>
#include <vector>

namespace tropism {
namespace {

Agent* callee_of(const World& world, const Agent& agent) {
  if (agent.rules.of_class == nullptr) return nullptr;
  for (const Conversation* conversation : agent.live_conversations()) {
    if (conversation->role == Role::initiator && conversation->unended > 0)
      return world.find(conversation->threads[0].peer);
  }
  return nullptr;
}

/// The label of an instance's next statement.
std::string_view statement_of(const Agent& agent) {
  for (const Link* link = agent.facts.all(Space::belief); link != nullptr; link = link->next) {
    const Term belief = link->fact->term;
    if (belief.arity() == 2 && belief.functor()->name() == "control" && belief.arg(0).kind() == Kind::atom &&
        belief.arg(0).text() == "at" && belief.arg(1).kind() == Kind::atom)
      return belief.arg(1).text();
  }
  return {};
}

/// An outside party may yet answer, when the run is resumed. `known` saves walking a chain of calls twice.
bool waits_for_outside(const World& world, const Agent* agent, std::unordered_map<const Agent*, bool>& known) {
  std::vector<const Agent*> chain;
  for (; agent != nullptr && known.try_emplace(agent, agent->is_external || agent->is_remote).second;
       agent = callee_of(world, *agent))
    chain.push_back(agent);
  const bool waits = agent != nullptr ? known.at(agent) : known.at(chain.back());
  for (const Agent* each : chain) known[each] = waits;
  return waits;
}

}  // namespace

void report_deadlocks(World& world) {
  const bool has_externals = world.program.has_externals();
  std::unordered_map<const Agent*, bool> excused;
  std::unordered_map<const Agent*, std::string> hindrances;
  const auto hindrance = [&](const Agent& callee) -> std::string {
    if (callee.is_remote) return "is on node " + world.program.placement.value().nodes[callee.node];
    if (callee.rules.of_class == nullptr) return "does not return";
    if (const Agent* next = callee_of(world, callee)) return "waits for " + next->label;
    const std::string_view statement = statement_of(callee);
    return statement == "end" ? "has ended its activity" : fmt::format("is at {}", statement);
  };
  for (const auto& agent : world.agents) {
    const Agent* callee = callee_of(world, *agent);
    if (callee == nullptr || (has_externals && waits_for_outside(world, callee, excused))) continue;
    const auto [known, is_new] = hindrances.try_emplace(callee);
    if (is_new) known->second = hindrance(*callee);
    world.recorder.note(
        EventKind::deadlock, agent->label,
        fmt::format("{}:{}: {} waits for {}, which {}", world.program.sources[agent->rules.of_class->span.file].name,
                    statement_of(*agent), agent->label, callee->label, known->second));
  }
}

}  // namespace tropism
