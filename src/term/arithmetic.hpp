// Arithmetic and comparison of ground terms. Each throws RuleError rather than give a wrong result.
#pragma once

#include "term/terms.hpp"

namespace tropism {

/// `right` is unused for `minus`.
Term calculate(Terms& terms, Sense operation, Term left, Term right);

/// `<`, `<=`, `>` or `>=` on two terms of one kind.
bool in_order(Sense comparison, Term left, Term right);

/// A delay in whole milliseconds, rounded up.
std::int64_t milliseconds(Term delay);

}  // namespace tropism
