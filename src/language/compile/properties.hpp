#pragma once

#include "language/compile/patterns.hpp"

namespace tropism {

/// Fills in the program's properties, fairness constraints and state formulas.
void compile_properties(const Compilation& compilation, const Parsed& parsed, Parameters& parameters,
                        const Language& vocabulary);

}  // namespace tropism
