// What is likely a mistake in a program that compiles. Only `check` looks, so a run pays nothing for it.
#pragma once

#include "language/compile/program.hpp"

namespace tropism {

/// Warns of the user's files only. It adds terms of its own to the program's table.
Diagnostics find_warnings(Program& program);

}  // namespace tropism
