// `spawn`, here or on another node. An agent that has asked another node runs no cycle until it has the answer, so
// whatever it does next comes after the spawn, as on one machine.
#pragma once

#include <map>
#include <string>

#include "engine/runtime/world.hpp"

namespace tropism {

class Interpreter;

class Spawner {
 public:
  explicit Spawner(Interpreter& interpreter);

  void spawn(Agent& agent, Intention& intention);
  /// For an agent of another node. Gives the name of the agent that it has made, or none.
  Term spawn_for(const Agent& asker, Term wanted, Term plan);
  /// The other node's answer.
  void hear(Agent& asker, Term made);

 private:
  Term unused_name(Term plan);
  [[nodiscard]] std::string_view obstacle(Term name, Term plan) const;
  [[nodiscard]] const RuleSet* rules_to_spawn(Term name, Term plan) const;
  void create(const RuleSet& rules, Term name);

  Interpreter& interpreter_;
  World& world_;
  std::map<std::string, std::int64_t> least_unused_;
};

}  // namespace tropism
