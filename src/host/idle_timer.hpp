// How long nothing has happened in a run with inputs.
#pragma once

#include <chrono>
#include <optional>

#include "host/gateway.hpp"

namespace tropism {

/// Its functions give a reason to stop, once that is as long as the user would wait.
class IdleTimer {
 public:
  /// With no `patience` it waits for ever, or until the alarm.
  IdleTimer(Gateway& gateway, const System& system, std::optional<std::chrono::milliseconds> patience,
            const Bell* alarm)
      : gateway_(gateway), system_(system), patience_(patience), alarm_(alarm) {}

  /// A party that only ever has its messages rejected does not keep the run alive.
  void note_activity();
  /// After a round, as rejections may come so fast that the run never waits.
  std::optional<Stop> amid_rejections();
  std::optional<Stop> wait_for_news();

 private:
  [[nodiscard]] std::int64_t left_of(std::chrono::milliseconds patience) const;

  Gateway& gateway_;
  const System& system_;
  std::optional<std::chrono::milliseconds> patience_;
  const Bell* alarm_;
  const HostClock& clock_ = gateway_.exchange().clock();
  HostClock::Time since_ = clock_.now();
  std::uint64_t cycles_ = 0;
};

}  // namespace tropism
