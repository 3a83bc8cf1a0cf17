// The control loop: cycles, rounds and the virtual clock.
#include "evaluator.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "language/syntax/parse.hpp"
#include "semantics.hpp"

namespace naive {
namespace {

ast::File parse(const std::string& source) {
  tropism::Sources sources;
  tropism::Diagnostics diagnostics;
  ast::File file = tropism::parse_file(sources, sources.add({"program.mas", source}), diagnostics);
  if (diagnostics.failed()) throw std::invalid_argument(diagnostics.render(sources, false));
  return file;
}

/// Each row of a sheet is read as the arguments of a fact.
void expand_imports(ast::Body& body, const Sheets& sheets) {
  for (const ast::Item& item : std::exchange(body.items, {})) {
    if (item.kind != ast::ItemKind::import) {
      body.items.push_back(item);
      continue;
    }
    std::istringstream rows(sheets.at(item.parts[0].text));
    std::string row;
    for (std::getline(rows, row); std::getline(rows, row);)
      body.items.push_back(parse("plan rows { " + item.name.text + "(" + row + "). }").plans[0].body.items[0]);
  }
}

Terms values_of(const ast::Range& range, const Constants& constants) {
  const Term low = Bindings().value(read_term(range.low, constants));
  if (!range.high) return low.args();
  const Term high = Bindings().value(read_term(*range.high, constants));
  Terms values;
  for (int n = static_cast<int>(low.number()); n <= high.number(); ++n) values.push_back(number(n));
  return values;
}

void create_declared(World& world, const ast::Agent& declared, Constants constants = {}) {
  if (constants.size() == declared.ranges.size()) {
    constants.emplace("self", read_term(declared.name, constants));
    create_agent(world, declared.body, constants);
    return;
  }
  const ast::Range& range = declared.ranges[constants.size()];
  for (const Term& value : values_of(range, constants)) {
    constants[range.variable.text] = value;
    create_declared(world, declared, constants);
  }
}

void cycle(Agent& agent) {
  settle(agent);
  read_one(agent);
  const bool fired = trigger_all(agent);
  const bool forgot = forget_ended_conversations(agent);
  const bool executed = execute_one(agent);
  agent.busy = fired || forgot || executed;
}

std::vector<Agent*> agents_with_work(const World& world) {
  std::vector<Agent*> working;
  for (const auto& agent : world.agents) {
    if (!agent->stopped && (agent->busy || !agent->mailbox.empty())) working.push_back(agent.get());
  }
  return working;
}

bool jump_to_next_deadline(World& world) {
  std::erase_if(world.timers,
                [](const Timer& timer) { return timer.agent->stopped || stale(*timer.agent, timer.mail); });
  if (world.timers.empty()) return false;
  world.now = std::ranges::min_element(world.timers, {}, &Timer::deadline)->deadline;
  const auto due = [&](const Timer& timer) { return timer.deadline == world.now; };
  for (const Timer& timer : world.timers) {
    if (due(timer)) timer.agent->mailbox.push_back(timer.mail);
  }
  std::erase_if(world.timers, due);
  return true;
}

bool run_rounds(World& world, int max_rounds) {
  for (int round = 0; round < max_rounds; ++round) {
    if (agents_with_work(world).empty() && !jump_to_next_deadline(world)) return true;
    for (Agent* agent : agents_with_work(world)) cycle(*agent);
    end_round(world);
  }
  return false;
}

}  // namespace

Agent* find_agent(const World& world, const Term& name) {
  const auto found = std::ranges::find(world.agents, name, &Agent::name);
  return found == world.agents.end() ? nullptr : found->get();
}

void create_agent(World& world, const ast::Body& body, const Constants& constants) {
  Agent& agent = *world.agents.emplace_back(std::make_unique<Agent>());
  agent.world = &world;
  agent.name = constants.at("self");
  agent.rules = read_rules(world.file, body, constants);
  if (!agent.rules.habitat.empty()) {
    agent.environment = find_agent(world, atom(agent.rules.habitat));
    update_percepts(agent);
  }
  for (const Term& effect : agent.rules.initial) run_rule(agent, effect, {}, {});
  drop_satisfied_desires(agent);
}

Run evaluate(const std::string& source, int max_rounds, std::size_t most_effort, const Sheets& sheets) {
  World world;
  world.most_effort = most_effort;
  world.file = parse(source);
  for (ast::Plan& plan : world.file.plans) expand_imports(plan.body, sheets);
  for (ast::Agent& agent : world.file.agents) expand_imports(agent.body, sheets);
  world.acl = read_acl(world.file);
  std::ranges::stable_partition(world.file.agents, &ast::Agent::is_environment);
  for (const ast::Agent& declared : world.file.agents) create_declared(world, declared);
  try {
    world.run.ended = run_rounds(world, max_rounds);
  } catch (const TooHeavy&) {
    world.run.ended = false;
  }

  return world.run;
}

}  // namespace naive
