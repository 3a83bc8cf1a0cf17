// What a program that embeds Tropism has bound. It is kept with a run's settings, so the run compiles in the same way
// where there are no callbacks.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "language/term/terms.hpp"

namespace tropism {

struct Embedding {
  bool is_used = false;
  bool has_real_clock = false;
  bool selects = false;
  std::vector<const Symbol*> actions;
  std::vector<const Symbol*> predicates;

  [[nodiscard]] bool binds_action(const Symbol* functor) const {
    return std::ranges::find(actions, functor) != actions.end();
  }
};

struct Program;
class RuleSet;

/// Throws InputError for what is built in.
Embedding read_embedding(const std::vector<std::string>& settings, Terms& terms);
/// Gives each bound predicate a knowledge rule that asks for its answers. Throws InputError for a bound performative.
void add_bindings(Program& program, RuleSet& rules);

}  // namespace tropism
