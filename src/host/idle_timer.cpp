#include "host/idle_timer.hpp"

#include <algorithm>

namespace tropism {
namespace {

/// In milliseconds, for a node that has lost patience but must wait for the others.
constexpr std::int64_t time_between_looks = 100;

}  // namespace

void IdleTimer::note_activity() {
  if (std::exchange(cycles_, system_.cycles()) != system_.cycles() || !gateway_.is_pestered()) since_ = clock_.now();
}

std::optional<Stop> IdleTimer::amid_rejections() {
  if (!gateway_.is_pestered() || !patience_ || !system_.world().next_round.empty()) return std::nullopt;
  const std::chrono::milliseconds patience = *patience_;
  note_activity();
  return left_of(patience) <= 0 ? gateway_.give_up() : std::nullopt;
}

std::optional<Stop> IdleTimer::wait_for_news() {
  std::int64_t most = -1;
  if (patience_ && gateway_.exchange().take_delivery_news()) {
    since_ = clock_.now();
    most = std::max<std::int64_t>(patience_->count(), 1);
  } else if (patience_) {
    most = left_of(*patience_);
    if (const std::optional<Stop> stop = most <= 0 ? gateway_.give_up() : std::nullopt) return stop;
    if (most <= 0) most = gateway_.has_news() ? 0 : time_between_looks;
  }
  gateway_.wait(most, alarm_);
  return std::nullopt;
}

std::int64_t IdleTimer::left_of(std::chrono::milliseconds patience) const {
  return (patience - clock_.since(since_)).count();
}

}  // namespace tropism
