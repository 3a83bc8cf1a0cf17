// Keys for indexing. A pattern's shape says which of its positions are known; its key hashes what stands there.
// Every ground term that the pattern can match has the same key under that shape.
#pragma once

#include <cstdint>

#include "language/term/bindings.hpp"

namespace tropism {

/// Two bits for each position, first position lowest.
enum class Shape : std::uint64_t {  // NOLINT(performance-enum-size): these are only the simplest
  anything = 1,
  whole = 2,
  functor = 3,
};

struct Probe {
  Shape shape;
  std::uint64_t key;
  /// Whether having the key is enough to match.
  bool exact;
};

/// The probe of a pattern under its present bindings.
Probe probe(Bindings& bindings, Term pattern, Term* frame);
/// The probe of a pattern with nothing bound.
Probe probe(Term pattern);

/// 0 if the term lacks a position that the shape has.
std::uint64_t key_of_part(Shape shape, Term ground);

inline std::uint64_t key_of(Shape shape, Term ground) {
  if (shape == Shape::functor) return combine(static_cast<std::uint64_t>(shape), combine(0, ground.functor()->hash));
  return shape == Shape::whole ? combine(0, ground.hash()) : key_of_part(shape, ground);
}

}  // namespace tropism
