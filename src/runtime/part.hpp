// One agent's state by itself, for a model checker that steps agents one at a time.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/interpreter.hpp"

namespace tropism {

/// Calls `visit` once on each conversation that the agent holds on to, live or not.
void for_each_known_conversation(const Agent& agent, const std::function<void(Conversation&)>& visit);

/// What a program's rules can ask, and so what must be kept of a state.
struct Curiosity {
  bool reads_time = false;
  /// The order of beliefs with different names then matters too.
  bool reads_all_beliefs = false;
};

/// Rewrites the agent's counters, ages and deadlines, and the world's clock, so that only what can affect its future is
/// left of them. Afterwards it is fit only to be saved.
void canonicalise(World& world, Agent& agent, Curiosity curiosity);

/// With its claims on exclusive conversations. The atoms and strings in it are added to `texts`.
std::string save_part(const World& world, const Agent& agent, std::vector<Term>& texts);
/// Into a new agent, in a world with no timers or claims.
void load_part(World& world, Interpreter& interpreter, Agent& agent, std::string_view part);

}  // namespace tropism
