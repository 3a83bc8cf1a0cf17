// Time that can pass by any amount, as it does while an outside party thinks.
//
// A *zone* bounds how long each pending timer has left, and each difference of two (Dill's difference-bound matrices).
// The timers are in order of agent, and then of age.
#pragma once

#include <functional>

#include "tools/verify/step.hpp"

namespace tropism::verify {

class Zones {
 public:
  /// So that no sum of bounds overflows. It is 36 million years.
  static constexpr std::int64_t longest_delay = std::int64_t{1} << 60U;
  static constexpr Id no_timers = 0;

  Zones();

  /// After any time in which no timer is overdue.
  Id waited(Id zone);
  /// The change is to the `count` timers from `first` on.
  Id changed(Id zone, Id first, Id count, const TimerChange& change);
  /// Calls `visit` with each set of timers that can run out together now, and the zone of the others.
  void for_each_expiry(Id zone, const std::function<void(Words, Id)>& visit);

  [[nodiscard]] std::size_t bytes() const { return zones_.bytes(); }

 private:
  /// Row and column 0 stand for the present moment.
  class Matrix;
  [[nodiscard]] Matrix matrix(Id zone) const;
  Id intern(const Matrix& matrix);
  void split(const Matrix& zone, std::size_t timer, std::vector<Id>& expired,
             const std::function<void(Words, Id)>& visit);

  Interner zones_;
};

}  // namespace tropism::verify
