// CTL with knowledge, on the whole graph of states, by labelling (Clarke, Emerson and Sistla).
//
// A run that ends stays in its last state for ever. Paths range over the fair runs only.
#pragma once

#include "explore/fairness.hpp"

namespace tropism::explore {

class Ctl {
 public:
  Ctl(const Search& graph, Sandbox& sandbox, Valuation& valuation, bool is_weakly_fair);

  /// With none, every property that starts with A would hold.
  [[nodiscard]] bool has_fair_run() const { return fair_[0]; }
  /// Nothing if it holds in the initial state.
  std::optional<Refutation> refute(const Property& property);

 private:
  const States& label(const Temporal& formula);
  States work_out(const Temporal& formula);
  States state_label(Id formula);
  States known(Term agent, const States& fact);
  [[nodiscard]] States some_next(const States& states) const;
  [[nodiscard]] States some_until(const States& meanwhile, const States& goal) const;
  [[nodiscard]] States some_always(const States& states) const;
  [[nodiscard]] States reaching(const States& meanwhile, States goal) const;
  /// Extends the run so that it shows why the formula has this value where the run now stands.
  void show(const Temporal& formula, bool value, Walk& walk);
  void show_until(const States& meanwhile, const States& goal, Walk& walk) const;
  void show_always(const States& states, Walk& walk) const;

  const Search& graph_;
  Sandbox& sandbox_;
  Valuation& valuation_;
  std::vector<std::uint64_t> source_ends_;
  std::vector<Id> sources_;
  Fairness fairness_;
  States all_;
  /// Those from which some fair run goes on.
  States fair_;
  std::map<const Temporal*, States> labels_;
};

}  // namespace tropism::explore
