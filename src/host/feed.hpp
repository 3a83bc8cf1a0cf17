// Runs a system round by round on the inputs of a stored run.
#pragma once

#include "engine/runtime/system.hpp"
#include "store/arrivals.hpp"

namespace tropism {

class Feed {
 public:
  /// A changed program keeps other rounds, so it gets each input when it has come as far as the stored one had.
  Feed(Archive& archive, std::uint64_t after_round, bool is_changed = false)
      : archive_(archive), cursor_(archive, after_round), is_changed_(is_changed) {}

  /// False when the system has nothing more to do, or has come to where a run with inputs was left.
  [[nodiscard]] bool has_round(const System& system) const;
  void round(System& system);
  /// Tests the `expect`s if the stored run did so, unless that was itself an input.
  void finish(System& system) const;

 private:
  [[nodiscard]] bool is_due(const Arrivals& arrivals, System& system) const;
  void recall_first_answers(Callouts& callouts) const;

  Archive& archive_;
  ArrivalCursor cursor_;
  bool is_changed_;
  /// The last input's round in the stored run, and here.
  std::uint64_t stored_round_ = 0;
  std::uint64_t own_round_ = 0;
};

}  // namespace tropism
