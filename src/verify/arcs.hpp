// What can be told of a protocol's arcs without the messages that will take them.
#pragma once

#include "compile/program.hpp"

namespace tropism::verify {

/// False only if no values of their variables could make the two patterns equal.
bool may_match(Term left, Term right);

/// Another arc of the state that is always taken instead of this one, if there is one.
const Arc* shadow_of(Standing at, const Arc& arc);

/// Whether the arc is the protocol's normal course. An `any` arc beside others is only a way out: nobody waits for
/// it, and a side that is waiting has no cause to take it.
bool is_turn(const ProtocolSource& source, const State& state, const Arc& arc);

}  // namespace tropism::verify
