// The passing of time: to the next deadline, or through zones where agents can move between deadlines.
#include "tools/verify/model.hpp"

namespace tropism::verify {

Id Model::timers_before(StateView state, Id agent) const {
  Id timers = 0;
  for (Id other = 0; other < agent; ++other) timers += sandbox[state.local(other)].timers;
  return timers;
}

void Model::pass_time(StateView state, Successors& successors) {
  if (timers_before(state, state.agents()) == 0) return;
  std::int64_t time = INT64_MAX;
  for (Id agent = 0; agent < state.agents(); ++agent) time = std::min(time, sandbox[state.local(agent)].next_deadline);
  const std::span next = begin(state, {}, false, successors);
  for (Id agent = 0; agent < state.agents(); ++agent)
    next[StateView::local_at(agent)] = sandbox.after_time(state.scene(), state.local(agent), time);
}

void Model::expire(StateView state, Successors& successors) {
  const std::size_t others = successors.transitions.size();
  zones_.for_each_expiry(zones_.waited(state[StateView::zone_at]), [&](Words timers, Id zone) {
    const std::span next = begin(state, {{}, lists_(timers)}, true, successors);
    next[StateView::zone_at] = timeouts_race_ ? zones_.waited(zone) : zone;
    Id first = 0;
    for (Id agent = 0; agent < state.agents(); ++agent) {
      const Id end = first + sandbox[state.local(agent)].timers;
      std::vector<Id> own;
      for (const Id timer : timers) {
        if (first <= timer && timer < end) own.push_back(timer - first);
      }
      next[StateView::local_at(agent)] = sandbox.after_expiry(state.scene(), state.local(agent), own);
      first = end;
    }
  });
  has_split_zone_ = has_split_zone_ || successors.transitions.size() > others + 1;
}

}  // namespace tropism::verify
