// Keeps each inhabitant's percepts in step with its environment.
//
// The environment's mind has a lookout for each inhabitant, which only the changes that bear on that one can stir.
#pragma once

#include <memory>
#include <vector>

#include "engine/runtime/world.hpp"

namespace tropism {

class Perception final : Faults {  // NOLINT(*-virtual-class-destructor): it is final
 public:
  explicit Perception(World& world) : world_(world) {}

  /// Gives a new inhabitant its percepts. The solver is left in its mind.
  void admit(Agent& inhabitant);
  /// For an inhabitant that has its percepts from a snapshot.
  void resume(Agent& inhabitant);
  /// Brings all percepts up to date.
  void refresh() {
    if (!stirred_.empty()) refresh_stirred();
  }
  void mark() const;

  // For a model checker, which has one of the two minds at a time.
  /// All that the inhabitant should perceive.
  std::vector<Term> offer(Agent& environment, const Agent& inhabitant);
  void perceive_only(Agent& inhabitant, const std::vector<Term>& percepts);

 private:
  struct Senses {
    Agent* inhabitant;
    Agent* environment;
    std::unique_ptr<Lookout> lookout{};
    /// Its first news is all that there is.
    bool is_new = true;
  };

  void rule_error(Mind& mind, const Rule& rule, const RuleError& error) override;
  void refresh_stirred();
  bool update(Senses& senses);
  bool apply(Agent& inhabitant, bool is_all);
  void react(Agent& inhabitant);

  World& world_;
  Lookout::Stirred stirred_;
  std::vector<std::unique_ptr<Senses>> senses_;
  Lookout::News news_;
};

}  // namespace tropism
