// The warnings of `check`, for the commands that run a program.
#pragma once

#include "language/compile/program.hpp"

namespace tropism::cli {

/// On standard error, and in a time that is in proportion to the program's size.
void show_warnings(Program& program);

}  // namespace tropism::cli
