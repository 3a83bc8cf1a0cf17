// Arithmetic on the keys of several segments of a join. It has only the operations that cannot fail on modest numbers.
#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <vector>

#include "language/term/terms.hpp"

namespace tropism {

/// A *key* is a variable that segments share or compare. This has a bit for each.
using KeySet = std::uint64_t;
constexpr KeySet key_bit(std::uint32_t key) { return KeySet{1} << key; }

/// Values for some of a join's keys.
struct Keys {
  /// False if it has another already.
  bool bind(std::uint32_t key, Term value) {
    if ((bound & key_bit(key)) != 0) return values[key] == value;
    bound |= key_bit(key);
    values[key] = value;
    return true;
  }
  [[nodiscard]] bool has(KeySet keys) const { return (keys & ~bound) == 0; }

  boost::container::small_vector<Term, 6> values;
  KeySet bound = 0;
};

struct Interval {
  double least;
  double greatest;
};

struct KeySum {
  /// Up to this, doubles work as integers do.
  static constexpr double exact = 0x1p52;

  [[nodiscard]] static bool may_use(const Symbol& operation);
  /// All its keys must be bound.
  [[nodiscard]] Term value(Terms& terms, const Keys& keys) const;
  /// What it may come to, with one key in `range` and the unbound ones no further from 0 than `limit`.
  [[nodiscard]] Interval reach(const Keys& keys, std::uint32_t ranged, Interval range, double limit) const;
  /// The furthest from 0 that it or a part of it can be.
  [[nodiscard]] double magnitude(double limit) const;
  [[nodiscard]] KeySet keys() const;

  /// It is an operation on `args`, a number, or else a key.
  const Symbol* operation = nullptr;
  std::vector<KeySum> args{};
  Term number{};
  std::uint32_t key = 0;
};

struct SumTest {
  [[nodiscard]] bool holds(Terms& terms, const Keys& given) const;
  [[nodiscard]] bool may_hold(const Keys& given, std::uint32_t ranged, Interval range, double limit) const;

  KeySum left;
  Sense sense;
  KeySum right;
  KeySet keys = 0;
};

}  // namespace tropism
