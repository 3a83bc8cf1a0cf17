// How a belief follows from the knowledge rules, or why it does not.
#pragma once

#include "tools/history/causes.hpp"

namespace tropism {

struct Grounds {
  /// A link for each derived belief on the way, the asked one first.
  std::vector<Cause> derived;
  /// The age of the newest stored belief or desire that it rests on, or 0.
  std::uint64_t newest = 0;
};

/// Of the first solution of a goal that looks up a belief. Nothing if it has none.
std::optional<Grounds> grounds_of(WorldView world, const Agent& agent, const Rule& query);

/// In the environment's mind.
Grounds grounds_of_percept(WorldView world, const Agent& environment, const Agent& inhabitant, Term percept);

/// For each knowledge rule that could conclude a ground belief, where it gets stuck.
std::vector<std::string> missing_grounds(WorldView world, const Agent& agent, Term belief);

}  // namespace tropism
