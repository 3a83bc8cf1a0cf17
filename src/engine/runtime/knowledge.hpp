// What the F of `knows(F)` means: a formula about the whole system, grounded in its agents' minds.
#pragma once

#include <functional>

#include "language/term/term.hpp"

namespace tropism {

/// `B(r, p)` and `K(r, p)` are put to r's own mind, and any other atom to that of any agent. The connectives are
/// classical. `holds` is given no agent when any will do.
bool is_true_of_system(Term formula, const std::function<bool(Term agent, Term belief)>& holds);

}  // namespace tropism
