// The commitment stores of a system that says `use commitments.`, as facts for the agents whose rules read them.
// They change between rounds, as messages are delivered, so all agents see the same.
#pragma once

#include "engine/logic/commitments.hpp"
#include "engine/runtime/world.hpp"

namespace tropism {

class Ledger {
 public:
  explicit Ledger(World& world);

  /// Of any mail, as it is delivered. Only messages and breaks count.
  void note(const Mail& mail);
  /// Shows the readers what has changed, and the agents that are new. True if there was anything.
  bool publish();
  void wake_readers();
  /// Shows the agent all, now and from now on.
  void add_reader(Agent& agent);
  void mark() const;

  void save(Packer& out) const { commitments.save(out, speakers(), false); }
  /// Gives equal bytes for two ledgers that no rule or later move could tell apart.
  void save_canonical(Packer& out) const { commitments.save(out, speakers(), true); }
  /// Reads either form into a new ledger, and publishes it. Throws SnapshotError.
  void load(Unpacker& in);
  /// The threads whose numbers must not be used again yet, in ascending order. Any other's may be once it can have no
  /// more mail: an opening sets aside what the ledger knew under that number.
  [[nodiscard]] std::vector<std::uint64_t> threads() const { return commitments.threads(); }
  [[nodiscard]] static std::uint64_t thread_of(const Mail& message);

  Commitments commitments;

 private:
  template <class Work>
  void within_limits(Work work);
  [[nodiscard]] Speakers speakers() const;
  [[nodiscard]] bool is_turned_away(const Mail& opening, Term receiver) const;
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
