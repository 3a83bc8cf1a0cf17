// The time by which the host and its links wait, time out and give up. A test passes in a clock that it can put
// forward.
#pragma once

#include <chrono>

namespace tropism {

/// Any thread may use it.
class HostClock {
 public:
  using Time = std::chrono::steady_clock::time_point;

  virtual ~HostClock() = default;

  [[nodiscard]] virtual Time now() const { return std::chrono::steady_clock::now(); }
  /// How long a thread may sleep before it looks again, when so much is left until its deadline.
  [[nodiscard]] virtual std::chrono::milliseconds nap(std::chrono::milliseconds left) const { return left; }
  [[nodiscard]] std::chrono::milliseconds since(Time then) const {
    return std::chrono::duration_cast<std::chrono::milliseconds>(now() - then);
  }
};

inline const HostClock machine_clock;

}  // namespace tropism
