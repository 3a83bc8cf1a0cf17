#include "host/feed.hpp"

namespace tropism {

bool Feed::has_round(const System& system) const {
  if (cursor_.peek() != nullptr)
    return is_changed_ || system.has_work() || cursor_.peek()->round == system.world().round + 1;
  return system.has_work() &&
         (!archive_.takes_inputs() || system.world().round - own_round_ < archive_.progress().round - stored_round_);
}

bool Feed::is_due(const Arrivals& arrivals, System& system) const {
  const bool is_time = system.world().round + 1 - own_round_ >= arrivals.round - stored_round_;
  if (!is_changed_) return is_time;
  return system.is_settled_before(arrivals.time) || (is_time && !arrivals.settled);
}

void Feed::round(System& system) {
  const Arrivals* arrivals = cursor_.peek();
  if (arrivals == nullptr || !is_due(*arrivals, system)) return system.round();
  system.round(*arrivals);
  stored_round_ = arrivals->round;
  own_round_ = system.world().round;
  cursor_.advance();
}

void Feed::finish(System& system) const {
  if (archive_.progress().stage == Stage::finished && !archive_.takes_inputs()) system.finish();
}

}  // namespace tropism
