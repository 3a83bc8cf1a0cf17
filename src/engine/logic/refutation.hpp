// Quick answers to whether a formula lies in a minimal inconsistent subset. Most get one here, without the solver.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/logic/formula.hpp"

namespace tropism {

/// Calls its second argument with each formula in which the literal occurs, until that returns true.
using Occurrences = std::function<bool(Signed, const std::function<bool(Term)>&)>;

/// True if a short backward search finds consistent formulas that exclude this one. False proves nothing.
bool is_refuted(Term formula, const Occurrences& occurrences);

/// True if the few conjuncts that bear on the formula cannot exclude it, however they are chosen. False proves nothing.
bool is_irrefutable(Term formula, const Occurrences& occurrences);

/// Drops claims that lie in no minimal inconsistent subset: those that some values make true while they can make
/// no other claim false.
void drop_harmless(std::vector<Signed>& claims);

}  // namespace tropism
