// What an agent read, sent and did in place of what a rule's head wants.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/runtime/world_view.hpp"

namespace tropism {

/// For rules that have not run. The agent's mind must be the one that the solver has entered.
class NearMisses {
 public:
  void note_message(WorldView world, const Agent& agent, const Rule& rule, const Mail& message);
  void note_action(WorldView world, const Rule& rule, const Intention& action, bool succeeded);

  /// A clause for each way of missing, the nearest first.
  [[nodiscard]] std::vector<std::string> clauses() const;

 private:
  struct Misses {
    std::uint64_t count = 0;
    std::string last;
  };
  /// How far off it is, the act's name, and what was wrong.
  using Way = std::tuple<int, std::string, std::string>;

  void note(Way way, std::string example);

  std::map<Way, Misses> misses_;
};

/// Whether a ground term is an instance of a rule's pattern. It leaves no trace in the run.
bool is_instance(WorldView world, const Rule& rule, Term pattern, Term term);

}  // namespace tropism
