// The commitment stores of a system that says `use commitments.`, as facts for the agents whose rules read them.
// They change between rounds, as messages are delivered, so all agents see the same.
#pragma once

#include "logic/commitments.hpp"
#include "runtime/world.hpp"

namespace tropism {

class Ledger {
 public:
  explicit Ledger(World& world);

  void note(const Mail& message);
  /// Shows the readers what has changed, and the agents that are new. True if there was anything.
  bool publish();
  void wake_readers();
  /// Shows the agent all, now and from now on.
  void add_reader(Agent& agent);
  void mark() const;

  Commitments commitments;

 private:
  template <class Work>
  void within_limits(Work work);
  Term fact_of(const Commitment& commitment, bool is_violation);
  void show_change(const CommitmentChange& change);
  void show_penalties(const Agent& agent);
  void show(Term fact, std::uint64_t rank);
  void hide(Term fact);

  World& world_;
  std::vector<Agent*> readers_;
  /// Each agent's `penalty` fact, by its index.
  std::vector<Term> penalties_;
};

}  // namespace tropism
