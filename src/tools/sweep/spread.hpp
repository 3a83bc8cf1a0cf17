// The mean and the spread of some numbers, kept as they come by Welford's method.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace tropism::sweep {

/// Wide enough for the square of the distance between any two doubles.
using Real = long double;

struct Spread {
  void add(Real value) {
    least = count == 0 ? value : std::min(least, value);
    greatest = count == 0 ? value : std::max(greatest, value);
    const Real distance = value - mean;
    mean += distance / static_cast<Real>(++count);
    squares += distance * (value - mean);
  }
  /// The standard deviation of a sample.
  [[nodiscard]] Real deviation() const { return count < 2 ? 0 : std::sqrt(squares / static_cast<Real>(count - 1)); }

  std::uint64_t count = 0;
  Real mean = 0;
  Real least = 0;
  Real greatest = 0;
  Real squares = 0;
};

}  // namespace tropism::sweep
