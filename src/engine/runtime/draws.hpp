// The random numbers that `verify` chose for a counter-example, which are kept with the run's settings.
#pragma once

#include <map>

#include "engine/mind/solver.hpp"
#include "language/compile/program.hpp"

namespace tropism {

/// The setting that gives an agent these numbers, in this order.
std::string draws_as_setting(Terms& terms, Term agent, std::span<const Term> draws);

class StoredDraws final : public Chance {
 public:
  /// Null if the program has none. They must be pinned with its other terms.
  static std::shared_ptr<Chance> of(Program& program);

  Term draw(const Mind& mind, Term low, Term high) override;

 private:
  /// By the hash of the name, which comes first in each list.
  std::map<std::uint64_t, std::vector<Term>> lists_;
};

}  // namespace tropism
