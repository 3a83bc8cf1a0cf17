#include "language/term/term.hpp"

#include <algorithm>

#include "language/term/spelling.hpp"

namespace tropism {

const Symbol no_functor{{1, Kind::atom, 0, &no_functor}, 0, Sense::plain, true};

namespace {

template <class T>
int order(T left, T right) {
  return static_cast<int>(right < left) - static_cast<int>(left < right);
}

int compare_numbers(Term left, Term right) {
  if (left.kind() == Kind::integer && right.kind() == Kind::integer) return order(left.integer(), right.integer());
  // A real is a fraction, or lies outside the integers; only at 2^63 can rounding make the two look equal.
  const int rounded = order(left.real(), right.real());
  return rounded != 0 ? rounded : order(left.kind(), right.kind());
}

}  // namespace

int compare(Term left, Term right) {
  while (left != right) {
    if (left.is_number() && right.is_number()) return compare_numbers(left, right);
    if (left.kind() != right.kind()) return order(left.kind(), right.kind());
    if (left.kind() != Kind::compound) {
      for (const Term text : {left, right}) note_spelling(text);
      return left.text().compare(right.text());
    }
    if (left.arity() != right.arity()) return order(left.arity(), right.arity());
    if (left.functor() != right.functor()) return left.functor()->name().compare(right.functor()->name());
    const auto [first, second] = std::ranges::mismatch(left.args(), right.args());
    left = *first;
    right = *second;
  }
  return 0;
}

}  // namespace tropism
