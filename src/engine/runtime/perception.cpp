#include "engine/runtime/perception.hpp"

#include <algorithm>

#include "engine/mind/halt.hpp"

namespace tropism {

void Perception::resume(Agent& inhabitant) {
  Agent& environment = *world_.find(inhabitant.rules.habitat->environment);
  Senses& senses = *senses_.emplace_back(std::make_unique<Senses>(Senses{&inhabitant, &environment}));
  senses.lookout =
      std::make_unique<Lookout>(environment.rules.percepts, std::span(&inhabitant.name, 1), stirred_, &senses);
}

void Perception::admit(Agent& inhabitant) {
  resume(inhabitant);
  // A search begins with no scratch memory in use, and the rule that spawns the inhabitant has ended by now.
  update(*senses_.back());
  world_.solver.enter(inhabitant);
}

void Perception::refresh_stirred() {
  std::vector<Senses*> batch;
  stirred_.clear_and_dispose([&](const Lookout* lookout) { batch.push_back(static_cast<Senses*>(lookout->owner)); });
  std::ranges::sort(batch, {}, [](const Senses* senses) { return senses->inhabitant->index; });
  for (Senses* senses : batch) {
    heed_halt();
    Agent& inhabitant = *senses->inhabitant;
    if (inhabitant.stopped) {
      senses->lookout.reset();
      continue;
    }
    if (world_.observer != nullptr) world_.observer->cycle_began(inhabitant);
    if (update(*senses)) react(inhabitant);
    if (world_.observer != nullptr) world_.observer->cycle_ended(inhabitant);
  }
}

bool Perception::update(Senses& senses) {
  world_.solver.enter(*senses.environment);
  senses.lookout->look(world_.solver, *this, news_);
  return apply(*senses.inhabitant, std::exchange(senses.is_new, false));
}

/// A percept's `detail` counts the rules that give it. Returns whether any has come or gone.
bool Perception::apply(Agent& inhabitant, bool is_all) {
  Facts& facts = inhabitant.facts;
  bool has_changed = false;
  const auto note = [&](Term percept, bool added) {
    const bool is_first = !std::exchange(has_changed, true);
    if (world_.observer == nullptr) return;
    if (is_first) world_.observer->perceiving(inhabitant);
    world_.observer->changed(inhabitant, Space::percept, percept, added);
  };
  std::vector<Fact*> held = is_all ? inhabitant.percepts() : std::vector<Fact*>();
  for (Fact* fact : held) fact->detail = 0;
  for (const Term percept : news_.come) {
    Fact* fact = facts.find(Space::percept, percept);
    if (fact == nullptr) {
      fact = &facts.add(Space::percept, percept, inhabitant.tick());
      note(percept, true);
    }
    ++fact->detail;
  }
  for (const Term percept : news_.gone) {
    Fact* fact = facts.find(Space::percept, percept);
    if (--fact->detail == 0) held.push_back(fact);
  }
  std::ranges::sort(held, {}, &Fact::rank);
  for (Fact* fact : held) {
    if (fact->detail != 0) continue;
    note(fact->term, false);
    facts.remove(*fact);
  }
  return has_changed;
}

void Perception::react(Agent& inhabitant) {
  world_.solver.enter(inhabitant);
  world_.revision.drop_achieved();
  world_.wake(inhabitant);
}

std::vector<Term> Perception::offer(Agent& environment, const Agent& inhabitant) {
  Lookout::Stirred unheeded;
  world_.solver.enter(environment);
  Lookout(environment.rules.percepts, std::span(&inhabitant.name, 1), unheeded, nullptr)
      .look(world_.solver, *this, news_);
  return news_.come;
}

void Perception::perceive_only(Agent& inhabitant, const std::vector<Term>& percepts) {
  news_ = {percepts, {}};
  if (apply(inhabitant, true)) react(inhabitant);
}

/// Once for each rule, however many inhabitants it has failed for.
void Perception::rule_error(Mind& mind, const Rule& rule, const RuleError& error) {
  auto& faulted = static_cast<Agent&>(mind).faulted_percepts;
  const auto place =
      static_cast<std::uint32_t>(std::ranges::find(mind.rules.percepts, &rule) - mind.rules.percepts.begin());
  if (std::ranges::find(faulted, place) != faulted.end()) return;
  faulted.push_back(place);
  world_.recorder.rule_error(mind, rule, error);
}

void Perception::mark() const {
  for (const auto& senses : senses_) {
    if (senses->lookout) senses->lookout->mark(world_.terms);
  }
}

}  // namespace tropism
