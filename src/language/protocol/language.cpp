#include "language/protocol/language.hpp"

#include <algorithm>

namespace tropism {

bool State::gives_turn(Role role) const {
  return outcome == Outcome::none &&
         std::ranges::any_of(arcs, [&](const Arc& arc) { return arc.role == role && !arc.is_way_out; });
}

bool Protocol::opens_with(Term performative) const {
  return std::ranges::find(states.front().arcs, performative, &Arc::performative) != states.front().arcs.end();
}

bool Protocol::only_opens_with(Term performative) const {
  return opens_with(performative) && std::none_of(states.begin() + 1, states.end(), [&](const State& state) {
           return std::ranges::find(state.arcs, performative, &Arc::performative) != state.arcs.end();
         });
}

bool Protocol::lets(Role role, Term performative) const {
  return std::ranges::any_of(states, [&](const State& state) {
    return std::ranges::any_of(state.arcs,
                               [&](const Arc& arc) { return arc.role == role && arc.performative == performative; });
  });
}

bool Language::has_performative(std::string_view name) const {
  return std::ranges::any_of(performatives, [&](const Performative& known) { return known.name.text() == name; });
}

const Performative* Language::performative(Term name) const {
  const auto found = std::ranges::find(performatives, name, &Performative::name);
  return found == performatives.end() ? nullptr : &*found;
}

const Protocol* Language::protocol(Term name) const {
  const auto found = std::ranges::find(protocols, name, &Protocol::name);
  return found == protocols.end() ? nullptr : *found;
}

}  // namespace tropism
