// What can be told of a protocol's arcs without the messages that will take them.
#pragma once

#include "compile/program.hpp"

namespace tropism::verify {

/// False only if no values of their variables could make the two patterns equal.
bool may_match(Term left, Term right);

/// Another arc of the state that is always taken instead of this one, if there is one.
const Arc* shadow_of(Standing at, const Arc& arc);

}  // namespace tropism::verify
