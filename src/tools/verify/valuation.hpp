// What is true in one state: the program's state formulas, and whether it is a good state to end in.
#pragma once

#include "tools/verify/model.hpp"

namespace tropism::verify {

class Valuation {
 public:
  explicit Valuation(Model& model);

  /// Throws InputError on a rule error in the formula.
  bool holds(Id formula, StateView state);
  /// Whether any formula could notice the step.
  bool can_tell(StateView state, const Step& step);
  /// The first unmet `expect`. Empty if there is none.
  std::string unmet(StateView state);
  /// That, or else the first reply that is owed.
  std::string fault_at_end(StateView state);
  std::string text_of(StateView state, Id agent, const Debt& debt);
  /// Of the agents in a scene, those that a name, a pattern or a list of them means.
  std::vector<Id> agents_meant(const Rule& query, Id scene);

 private:
  struct Ending {
    /// For each `expect`, whether it is about this agent.
    std::vector<bool> concerns;
    std::string unmet;
  };

  bool solve(const StateFormula& formula, Words all_answers);
  const Ending& ending(Id scene, Id local);

  Model& model_;
  Sandbox& sandbox_;
  Program& program_;
  Bindings bindings_;
  Solver solver_;
  Interner situations_;
  std::vector<bool> truths_;
  std::vector<Id> key_;
  std::map<std::pair<Id, Id>, Ending> endings_;
};

}  // namespace tropism::verify
