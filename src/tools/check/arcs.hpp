// What can be told of a protocol's arcs without the messages that will take them.
#pragma once

#include "language/compile/program.hpp"

namespace tropism::check {

/// False only if no values of their variables could make the two patterns equal.
bool may_match(Term left, Term right);

/// Another arc of the state that is always taken instead of this one, if there is one.
const Arc* shadow_of(Standing at, const Arc& arc);

}  // namespace tropism::check
