// The library's names are not reserved: a program that has beliefs called `round(N, Winner)` keeps them.
#pragma once

#include <set>
#include <string>

#include "language/compile/compile.hpp"

namespace tropism {

using Signatures = std::set<std::pair<std::string, std::size_t>>;

/// A function of language/term/functions.hpp, or `random`.
bool is_library_call(const ast::Expr& expr);

/// The library's names that the user's files also use as something other than a goal, and the bound predicates.
Signatures hidden_in(const Parsed& parsed, const Program& program);

}  // namespace tropism
