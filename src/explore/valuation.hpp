// What is true in one state: the program's state formulas, and whether it is a good state to end in.
#pragma once

#include "explore/model.hpp"

namespace tropism::explore {

class Valuation {
 public:
  explicit Valuation(Sandbox& sandbox);

  /// Throws InputError on a rule error in the formula.
  bool holds(Id formula, StateView state);
  /// Whether any formula could tell the agent's two states apart.
  bool can_tell(Id roster, Id before, Id after);
  /// The first unmet `expect`, or else the first reply that is owed. Empty if there is none.
  std::string fault_at_end(StateView state);

 private:
  struct Ending {
    /// For each `expect`, whether it is about this agent.
    std::vector<bool> concerns;
    std::string unmet;
    std::string owed;
  };

  /// A number for the facts that the agent gives to the formula's tests.
  Id answers(Id formula, Id roster, Id local);
  bool solve(const StateFormula& formula, Words all_answers);
  const Ending& ending(Id roster, Id local);
  [[noreturn]] void refuse(const Rule& rule, const RuleError& error) const;

  Sandbox& sandbox_;
  Program& program_;
  Bindings bindings_;
  Solver solver_;
  Interner asked_;
  std::vector<Id> answers_;
  Interner fact_sets_;
  Interner situations_;
  std::vector<bool> truths_;
  std::vector<Id> key_;
  std::map<std::pair<Id, Id>, Ending> endings_;
};

}  // namespace tropism::explore
