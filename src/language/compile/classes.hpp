// Where agent classes join the rest of a program.
#pragma once

#include "language/compile/patterns.hpp"

namespace tropism {

/// Fills the program's model of its classes, and adds one more file with the rules that run them.
/// The families of the declared agents must be known. False after a mistake.
bool compile_classes(const Compilation& compilation, Parsed& parsed, Parameters& parameters);

/// Tells each rule set of a class which class that is.
void mark_instances(Program& program, const Parsed& parsed);

}  // namespace tropism
