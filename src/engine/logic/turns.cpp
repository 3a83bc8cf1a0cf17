#include "engine/logic/turns.hpp"

#include <algorithm>
#include <functional>

namespace tropism {
namespace {

/// Whether one of the role's arcs passes the test, leaving out the ways to withdraw.
template <class Test>
bool has_arc(const Language& language, const State& state, Role role, Test test) {
  return std::ranges::any_of(state.arcs, [&](const Arc& arc) {
    if (arc.role != role || arc.is_way_out) return false;
    const Performative* act = language.performative(arc.performative);
    return act != nullptr && act->reading != Reading::retraction && test(arc, *act);
  });
}

bool may_stay(const Language& language, const State& state, Role role) {
  return std::ranges::find(state.arcs, &state, &Arc::next) != state.arcs.end() &&
         has_arc(language, state, role, [&](const Arc& arc, const Performative&) { return arc.next == &state; });
}

bool takes_turns(const Language& language, const State& state) {
  return state.outcome == Outcome::none && !is_free(language, state);
}

bool is_offer(const Arc& /*arc*/, const Performative& act) { return act.category == "commissive"; }

}  // namespace

bool is_free(const Language& language, const State& state) {
  return may_stay(language, state, Role::initiator) && may_stay(language, state, Role::participant);
}

bool is_free(const Language& language, const Protocol& protocol) {
  if (protocol.is_no_protocol) return false;
  bool has_middle = false;
  for (auto state = protocol.states.begin() + 1; state != protocol.states.end(); ++state) {
    if (state->ended) continue;
    if (!is_free(language, *state)) return false;
    has_middle = true;
  }
  return has_middle;
}

bool is_feed(const Language& language, const State& state, Role role) {
  return state.outcome != Outcome::none && may_stay(language, state, role) && !may_stay(language, state, other(role));
}

bool must_reply(const Language& language, const State& state, Role role) {
  return takes_turns(language, state) &&
         has_arc(language, state, role, [](const Arc&, const Performative&) { return true; });
}

bool must_report(const Language& language, const State& state, Role role) {
  return takes_turns(language, state) && has_arc(language, state, role, std::not_fn(is_offer));
}

bool may_offer(const Language& language, const State& state, Role role) {
  return has_arc(language, state, role, is_offer);
}

bool calls_off(const State& state, Role role, const Performative& act) {
  return act.reading == Reading::retraction || act.reading == Reading::refusal ||
         std::ranges::any_of(state.arcs, [&](const Arc& arc) {
           return arc.is_way_out && arc.role == role && arc.performative == act.name;
         });
}

}  // namespace tropism
