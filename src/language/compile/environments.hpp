// Ties inhabitants to their environments, once all rules are compiled.
#pragma once

#include "language/compile/program.hpp"

namespace tropism {

inline bool is_percept(Term term) { return term.arity() == 2 && term.functor()->name() == "percept"; }

/// The environment's action for an act of an inhabitant. Null if the inhabitant has none, or it has no such action.
const Symbol* action_of_habitat(Terms& terms, const RuleSet& inhabitant, const Symbol* act);

/// Lets each inhabitant's conditions find its percepts, as if by a last knowledge rule.
void let_perceive(Program& program);

}  // namespace tropism
