// What all agents share: the roster, the clock, the mail in transit, and the means to reason and to record.
// It is for those who drive a system. One who only looks at it has a `WorldView`.
#pragma once

#include <memory>
#include <vector>

#include "engine/runtime/callouts.hpp"
#include "engine/runtime/lapses.hpp"
#include "engine/runtime/mirrors.hpp"
#include "engine/runtime/observer.hpp"
#include "engine/runtime/recorder.hpp"
#include "engine/runtime/roster.hpp"
#include "engine/runtime/site.hpp"

namespace tropism {

struct World {
  World(Program& its_program, Sink& sink);

  [[nodiscard]] Agent* find(Term name) const { return agents.find(name); }
  Agent& add_agent(const RuleSet& rules, Term name, Term number);
  /// It will run a cycle in the next round.
  void wake(Agent& agent) {
    if (!std::exchange(agent.has_work, true)) next_round.push_back(agent.index);
  }
  /// An agent of any node has been spawned, has stopped, or is back.
  void note_roster();

  Program& program;
  Terms& terms;
  Clock clock;
  std::uint64_t round = 0;
  Roster agents;
  std::vector<std::uint32_t> next_round;
  std::vector<Agent*> stopping;
  /// What has been sent in this round.
  Mailbox in_transit;
  Arbiter arbiter;
  Recorder recorder;
  Bindings bindings;
  Solver solver;
  Revision revision;
  Mirrors mirrors;
  Callouts callouts;
  Lapses lapses;
  std::unique_ptr<Site> site;
  Observer* observer = nullptr;
};

}  // namespace tropism
