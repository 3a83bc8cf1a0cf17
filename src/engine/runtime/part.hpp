// One agent's state by itself, for a model checker that steps agents one at a time.
//
// A *part* leaves out what may grow with every step: the beliefs, and the trigger instances that have neither a desire
// nor a conversation. The checker keeps those itself. The other instances are passed in as `tied`.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/runtime/interpreter.hpp"

namespace tropism {

/// Calls `visit` once on each conversation that the agent holds on to, live or not.
void for_each_known_conversation(const Agent& agent, const std::function<void(Conversation&)>& visit);
void for_each_lease_list(Agent& agent, const std::function<void(ThinVector<Lease>&)>& visit);
/// Those that have yet to run out, in the order in which they were set.
std::vector<Timer*> pending_timers(const Agent& agent);

/// What a part says of what is mostly left out.
struct Detail {
  bool time = false;
  /// How many conversations the agent has had, which gives the next its name.
  bool conversation_count = false;
  /// How long each timer has left.
  bool deadlines = true;
};

/// Rewrites the agent's counters, ages and deadlines, and the world's clock, so that only what can affect its future is
/// left of them. Afterwards it is fit only to be saved and cleared.
void canonicalise(World& world, Agent& agent, std::span<Instance* const> tied, Detail detail);

/// With its claims on exclusive conversations. The atoms and strings in it are added to `texts`.
std::string save_part(const World& world, Agent& agent, std::span<Instance* const> tied, std::vector<Term>& texts);
/// Takes out of the agent all that a part has, but for its instances.
void clear_part(World& world, Agent& agent);
/// Into a new or cleared agent that has the beliefs already, in a world with no timers or claims.
void load_part(World& world, Interpreter& interpreter, Agent& agent, std::string_view part);

}  // namespace tropism
