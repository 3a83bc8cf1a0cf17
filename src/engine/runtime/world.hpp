// What all agents share: the directory, the clock, the post, and the means to reason and to record.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/runtime/arbiter.hpp"
#include "engine/runtime/callouts.hpp"
#include "engine/runtime/mirrors.hpp"
#include "engine/runtime/observer.hpp"
#include "engine/runtime/recorder.hpp"

namespace tropism {

class Cluster;

/// The numbers for an agent's next conversations, in place of its own count.
struct Numbering {
  std::vector<std::uint64_t> spare;
  std::size_t taken = 0;

  /// Past the spare ones, any that cannot be in use.
  std::uint64_t take() { return ++taken <= spare.size() ? spare[taken - 1] : (std::uint64_t{1} << 30U) + taken; }
};

struct World {
  World(Program& its_program, Sink& sink)
      : program(its_program),
        terms(its_program.terms),
        recorder(its_program, clock, sink),
        bindings(terms),
        solver(bindings),
        revision(solver, recorder),
        mirrors(terms),
        callouts(terms) {
    solver.oracle = &callouts;
    solver.faults = &recorder;
    solver.roster = {[this] { return agents.size(); },
                     [this](std::size_t index) { return agents[index]->stopped ? Term{} : agents[index]->name; }};
  }

  [[nodiscard]] Agent* find(Term name) const {
    Agent* const* found = directory.find(key_of(name), [&](const Agent* agent) { return agent->name == name; });
    return found == nullptr ? nullptr : *found;
  }

  Agent& add_agent(const RuleSet& rules, Term name, Term number) {
    if (agents.empty() || agents.back()->rules.language != rules.language) cohort_ends.emplace_back();
    cohort_ends.back() = agents.size() + 1;
    Agent& agent =
        *agents.emplace_back(std::make_unique<Agent>(rules, name, number, static_cast<std::uint32_t>(agents.size())));
    directory.insert(key_of(name), &agent);
    // The model checker takes agents away again.
    while (!roster_readers.empty() && roster_readers.back() >= agent.index) roster_readers.pop_back();
    if (rules.reads_roster) roster_readers.push_back(agent.index);
    if (placement != nullptr) {
      agent.node = static_cast<std::uint16_t>(placement->home_of(bindings, name));
      agent.is_remote = agent.node != placement->self;
    }
    if (rules.is_external && !agent.is_remote) recorder.enrol(agent);
    return agent;
  }

  /// Whether an agent of this name would live here.
  bool is_home_of(Term name) { return placement == nullptr || placement->home_of(bindings, name) == placement->self; }

  /// It will run a cycle in the next round.
  void wake(Agent& agent) {
    if (!std::exchange(agent.has_work, true)) next_round.push_back(agent.index);
  }

  /// An agent has been spawned, has stopped, or is back.
  void note_roster() {
    ++roster_version;
    for (const std::uint32_t index : roster_readers) {
      if (index >= agents.size()) break;
      if (Agent& reader = *agents[index]; !reader.stopping && !reader.stopped && !reader.is_remote) wake(reader);
    }
  }

  Program& program;
  Terms& terms;
  Clock clock;
  /// Time then moves only by inputs, or to a deadline that has really come.
  bool has_real_clock = program.has_real_clock();
  /// Inputs say which agent steps, and which mail it reads. Nothing happens by itself.
  bool is_scheduled = program.is_scheduled();
  /// An exclusive conversation that has no rival may begin without being held first. A schedule says when.
  bool opens_at_once = !is_scheduled;
  /// These two are null on one machine.
  const Placement* placement = program.placement ? &*program.placement : nullptr;
  std::shared_ptr<Cluster> cluster;
  Numbering* numbering = nullptr;
  std::uint64_t round = 0;
  std::vector<std::unique_ptr<Agent>> agents;
  /// Where each run of agents that speak the same language ends.
  std::vector<std::size_t> cohort_ends;
  KeyMap<Agent*> directory;
  /// Those whose rules ask about `allother`, in order.
  std::vector<std::uint32_t> roster_readers;
  std::uint64_t roster_version = 2;
  std::vector<std::uint32_t> next_round;
  std::vector<Agent*> stopping;
  /// What has been sent in this round.
  Mailbox post;
  Arbiter arbiter{placement != nullptr};
  Recorder recorder;
  Bindings bindings;
  Solver solver;
  Revision revision;
  Mirrors mirrors;
  Callouts callouts;
  Observer* observer = nullptr;
  /// If set, it decides each `knows(F)`, and the agents here are not looked into.
  std::function<bool(Agent& sender, Term formula)> judge_knowledge;
};

}  // namespace tropism
