// What is likely a mistake in a program that compiles.
#pragma once

#include "language/compile/program.hpp"

namespace tropism {

/// A run must not wait long, so a `brief` look gives up where its work would outgrow the program.
enum class Effort : std::uint8_t { thorough, brief };

/// Warns of the user's files only. It adds terms of its own to the program's table.
Diagnostics find_warnings(Program& program, Effort effort = Effort::thorough);

}  // namespace tropism
