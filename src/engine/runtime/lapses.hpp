// What went undone with nothing to notice it: a failure that nothing handles, and what an agent leaves when it stops.
// These are no events and no faults. The summary of a run names them.
#pragma once

#include <string>
#include <vector>

#include "engine/runtime/agent.hpp"
#include "language/term/packing.hpp"

namespace tropism {

class Lapses {
 public:
  /// The first edition's snapshots have none, so its runs keep none.
  explicit Lapses(bool are_kept) : are_kept_(are_kept) {}

  /// Of an action that is no step, and on which no rule has run.
  void note_failure(const Agent& agent, const Intention& action, const Failure& failure);
  void note_unbegun(const Agent& agent, const Intention& intention, Term act);

  /// The first few, in words.
  [[nodiscard]] const std::vector<std::string>& first() const { return first_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }

  void save(Packer& out, Terms& terms) const;
  void load(Unpacker& in);

 private:
  static constexpr std::size_t most_kept = 10;

  /// Counts it, and says whether it needs words.
  bool count(const Intention& intention);

  bool are_kept_;
  std::uint64_t count_ = 0;
  std::vector<std::string> first_;
};

}  // namespace tropism
