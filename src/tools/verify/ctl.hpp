// CTL with knowledge, on the whole graph of states, by labelling (Clarke, Emerson and Sistla).
//
// A run that ends stays in its last state for ever. Paths range over the fair runs only.
#pragma once

#include "tools/verify/fairness.hpp"

namespace tropism::verify {

/// What refutes it in a part of the graph refutes it in the whole.
bool is_universal(const Temporal& formula);
/// It asks of all runs what some can still do, or the reverse, as in `AG(EF(p))`.
bool mixes_quantifiers(const Temporal& formula);
States states_where(const Search& graph, Valuation& valuation, Id formula);

class Ctl {
 public:
  Ctl(const Search& graph, Model& model, Valuation& valuation, const Fairness& fairness);

  /// Nothing if it holds at the start.
  std::optional<Refutation> refute(const Property& property);

 private:
  const States& label(const Temporal& formula);
  States work_out(const Temporal& formula);
  /// An initial state that shows that the formula does not have this value at the start, or `none`.
  Id start_against(const Temporal& formula, bool value);
  [[nodiscard]] Id end_of_step(Id state) const;
  [[nodiscard]] States some_next(const States& states) const;
  [[nodiscard]] States some_until(const States& meanwhile, const States& goal) const;
  [[nodiscard]] States some_always(const States& states) const;
  [[nodiscard]] States reaching(const States& meanwhile, States goal) const;
  /// Extends the run so that it shows why the formula has this value where the run now stands.
  void show(const Temporal& formula, bool value, Walk& walk);
  void show_until(const States& meanwhile, const States& goal, Walk& walk) const;
  void show_next(const States& states, Walk& walk);
  void show_always(const States& states, Walk& walk) const;

  const Search& graph_;
  Model& model_;
  Valuation& valuation_;
  std::vector<std::uint64_t> source_ends_;
  std::vector<Id> sources_;
  const Fairness& fairness_;
  States all_;
  States ends_;
  /// Those from which some fair run goes on.
  States fair_;
  std::map<const Temporal*, States> labels_;
};

}  // namespace tropism::verify
