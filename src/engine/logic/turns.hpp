// What a state of a protocol asks of a role. It is read from the arcs and the kinds of their acts, never from names.
#pragma once

#include "language/protocol/language.hpp"

namespace tropism {

/// Each party may speak there as often as it likes, so nothing shows which move answers which.
bool is_free(const Language& language, const State& state);
/// All its states that lie between the start and an end are.
bool is_free(const Language& language, const Protocol& protocol);
/// Nobody owes a reply there, and the role may send one message after another.
bool is_feed(const Language& language, const State& state, Role role);

/// The role has the turn, and more to do with it than to withdraw.
bool must_reply(const Language& language, const State& state, Role role);
/// It has the turn, and may do more with it than make offers.
bool must_report(const Language& language, const State& state, Role role);
bool may_offer(const Language& language, const State& state, Role role);

/// Whether the act gives up what was asked for, or turns down what was offered.
bool calls_off(const State& state, Role role, const Performative& act);

}  // namespace tropism
