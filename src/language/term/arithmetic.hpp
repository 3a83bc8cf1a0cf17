// Arithmetic and comparison of ground terms. Each throws RuleError rather than give a wrong result.
#pragma once

#include "language/term/terms.hpp"

namespace tropism {

/// The atom that stands for an infinite penalty. It is above every number, and stays itself in a sum.
constexpr std::string_view infinite_name = "infinite";
inline bool is_infinite(Term term) { return term.kind() == Kind::atom && term.text() == infinite_name; }

/// `right` is unused for `minus`.
Term calculate(Terms& terms, Sense operation, Term left, Term right);

/// As `compare`, for two terms of one kind.
int order_of_kin(Term left, Term right);

/// `<`, `<=`, `>` or `>=` on two terms of one kind.
inline bool in_order(Sense comparison, Term left, Term right) {
  const std::int64_t order =
      left.is_small() && right.is_small() ? left.small_value() - right.small_value() : order_of_kin(left, right);
  switch (comparison) {
    case Sense::less:
      return order < 0;
    case Sense::at_most:
      return order <= 0;
    case Sense::greater:
      return order > 0;
    default:
      return order >= 0;
  }
}

/// The comparison that says the same with its sides exchanged.
constexpr Sense converse(Sense comparison) {
  if (comparison == Sense::less || comparison == Sense::greater)
    return comparison == Sense::less ? Sense::greater : Sense::less;
  if (comparison == Sense::at_most || comparison == Sense::at_least)
    return comparison == Sense::at_most ? Sense::at_least : Sense::at_most;
  return comparison;
}

/// Of `<`, `<=`, `>` or `>=`: the one that holds when it does not.
constexpr Sense opposite(Sense comparison) {
  if (comparison == Sense::less || comparison == Sense::at_least)
    return comparison == Sense::less ? Sense::at_least : Sense::less;
  return comparison == Sense::at_most ? Sense::greater : Sense::at_most;
}

/// A delay in whole milliseconds, rounded up.
std::int64_t milliseconds(Term delay);

}  // namespace tropism
