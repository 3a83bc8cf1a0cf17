// Whether formulas can be true together. This is the only place where entailment meets Z3.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "engine/logic/formula.hpp"

namespace tropism {

/// In Z3's own units of work, which do not depend on the machine or its load.
constexpr unsigned max_logic_work = 1'000'000;

/// Puts a question to the solver.
class Constraints {
 public:
  using Node = void*;

  /// The atoms in `fixed` are replaced by their values.
  virtual Node encode(Signed claim, const Valuation& fixed) = 0;
  virtual Node both(Node left, Node right) = 0;
  virtual Node either(Node left, Node right) = 0;
  virtual void require(Node node) = 0;

 protected:
  ~Constraints() = default;
};

/// A value for each atom that `state` mentions, if any meet what it requires. Throws LimitError.
std::optional<Valuation> solve(const std::function<void(Constraints&)>& state);

/// Values for all the atoms, which make many of the claims true.
Valuation guess(std::span<const Signed> claims);

/// Whether the claims can be true together, if their literals show that. It takes time in proportion to them.
std::optional<bool> is_plainly_satisfiable(std::span<const Signed> claims);

/// The same as `solve` for plain claims. The solver is asked only if their literals do not settle it.
std::optional<Valuation> satisfy(std::span<const Signed> claims);

}  // namespace tropism
