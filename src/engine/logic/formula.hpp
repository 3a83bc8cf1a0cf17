// A ground term read as a formula of classical propositional logic.
//
// The connectives are `~` and `not` (the same here), `&`, `|`, `->` and `true`. Any other term is an atom.
#pragma once

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "base/hash.hpp"
#include "language/term/term.hpp"

namespace tropism {

/// A formula or its negation, without making a term for that.
struct Signed {
  Term formula;
  bool positive = true;

  Signed operator!() const { return {formula, !positive}; }
  bool operator==(const Signed&) const = default;
};

struct FormulaHash {
  std::size_t operator()(Term term) const { return key_of(term); }
  std::size_t operator()(Signed claim) const { return key_of(claim.formula) + (claim.positive ? 1 : 0); }
  std::size_t operator()(std::pair<Term, Term> pair) const { return mix(key_of(pair.first), key_of(pair.second)); }
};

/// A formula, with its outer negations moved inwards.
struct Junction {
  enum class Kind : std::uint8_t { literal, constant, both, either };

  Kind kind;
  /// Of a literal or a constant, this is all.
  Signed left;
  Signed right{};
};

inline Junction junction_of(Signed claim) {
  using enum Junction::Kind;
  const auto [formula, positive] = claim;
  switch (formula.sense()) {
    case Sense::complement:
    case Sense::negation:
      return junction_of({formula.arg(0), !positive});
    case Sense::truth:
      return {constant, claim};
    case Sense::conjunction:
      return {positive ? both : either, {formula.arg(0), positive}, {formula.arg(1), positive}};
    case Sense::disjunction:
      return {positive ? either : both, {formula.arg(0), positive}, {formula.arg(1), positive}};
    case Sense::implication:
      return {positive ? either : both, {formula.arg(0), !positive}, {formula.arg(1), positive}};
    default:
      return {literal, claim};
  }
}

/// Visits each occurrence of an atom, with the sign that helps to make the claim true.
template <class Visit>
void for_each_literal(Signed claim, const Visit& visit) {
  const Junction junction = junction_of(claim);
  if (junction.kind == Junction::Kind::literal) visit(junction.left);
  if (junction.kind <= Junction::Kind::constant) return;
  for_each_literal(junction.left, visit);
  for_each_literal(junction.right, visit);
}

enum class Truth : std::uint8_t { no, open, yes };

constexpr Truth truth_of(bool holds) { return holds ? Truth::yes : Truth::no; }

/// `value` gives the truth of a literal.
template <class Value>
Truth evaluate(Signed claim, const Value& value) {
  const Junction junction = junction_of(claim);
  if (junction.kind == Junction::Kind::literal) return value(junction.left);
  if (junction.kind == Junction::Kind::constant) return truth_of(junction.left.positive);
  const bool needs_both = junction.kind == Junction::Kind::both;
  const Truth left = evaluate(junction.left, value);
  if (left == truth_of(!needs_both)) return left;
  const Truth right = evaluate(junction.right, value);
  return needs_both ? std::min(left, right) : std::max(left, right);
}

/// Values for some atoms.
struct Valuation : boost::unordered_flat_map<Term, bool, FormulaHash> {
  Truth operator()(Signed literal) const {
    const auto found = find(literal.formula);
    return found == end() ? Truth::open : truth_of(found->second == literal.positive);
  }
};

}  // namespace tropism
