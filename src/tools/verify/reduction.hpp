// A partial-order reduction by persistent sets (Godefroid).
//
// Steps of different agents commute. But a step depends on the mail that its agent could have read instead, so a set
// of agents may go first only if nobody outside it can put anything new within their reach. Who can write to whom
// unprompted is assumed, at first nobody, and checked at every step. A search during which that grew is done again.
#pragma once

#include <set>

#include "tools/verify/valuation.hpp"

namespace tropism::verify {

class Reduction {
 public:
  Reduction(Model& model, Valuation& valuation) : model_(model), valuation_(valuation) {}

  /// It keeps every fault, every end, and the truth of invariants, but no more than that.
  static bool suits(const Model& model);

  /// For each agent, whether its transitions must be followed. Empty if all must.
  const std::vector<bool>& choose(StateView state, const Successors& successors);
  /// Whether some choice since the last call rested on an assumption that has proved false.
  bool was_misled();

 private:
  [[nodiscard]] bool has_mail(StateView state, Id receiver, Id sender) const;
  [[nodiscard]] bool is_engaged(StateView state, Id party, Id peer) const;
  void learn(StateView state, const Transition& transition);
  /// How many transitions the agents in `members_` have, or `none` if they will not do.
  Id close_over(StateView state, Id seed);

  Model& model_;
  Valuation& valuation_;
  /// By receiver, those that have been seen to write to it unprompted.
  std::vector<std::set<Id>> writers_;
  bool has_reduced_ = false;
  bool misled_ = false;
  // Of the present state, by agent. One whose step others could notice has `none` transitions.
  std::vector<Id> transitions_;
  std::vector<bool> members_;
  std::vector<bool> chosen_;
  std::vector<Id> pending_;
};

}  // namespace tropism::verify
