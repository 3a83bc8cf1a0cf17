#include "engine/runtime/world.hpp"

namespace tropism {

World::World(Program& its_program, Sink& sink)
    : program(its_program),
      terms(its_program.terms),
      recorder(its_program, clock, sink),
      bindings(terms),
      solver(bindings),
      revision(solver, recorder),
      mirrors(terms),
      callouts(terms),
      lapses(!its_program.is_first_edition) {
  clock.is_real = program.has_real_clock();
  solver.oracle = &callouts;
  solver.faults = &recorder;
  solver.seed = seed_of(program.text.settings);
  solver.roster = {[this] { return agents.size(); },
                   [this](std::size_t index) {
                     const Agent& agent = *agents[index];
                     return agent.stopped || agent.rules.environment ? Term{} : agent.name;
                   }};
  solver.is_instance = [this](Term name, Term of) {
    const Agent* agent = find(name);
    return agent != nullptr && agent->rules.of_class != nullptr && of.kind() == Kind::atom &&
           agent->rules.of_class->name == of.text();
  };
}

Agent& World::add_agent(const RuleSet& rules, Term name, Term number) {
  Agent& agent = agents.add(rules, name, number);
  site->place(agent);
  if (rules.is_external && !agent.is_remote) recorder.enrol(agent);
  return agent;
}

void World::note_roster() {
  for (Agent* reader : agents.note_change()) {
    if (!reader->stopping && !reader->stopped && !reader->is_remote) wake(*reader);
  }
}

}  // namespace tropism
