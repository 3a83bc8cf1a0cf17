// Integers have 64 bits, and a statement whose arithmetic overflows or divides by zero is never got past.
#pragma once

#include "language/classes/model.hpp"

namespace tropism::prove {

/// Whether an outline relies on that. If so, its weakest preconditions ask less, but also give less to assume.
enum class Overflow : std::uint8_t { ignored, halts };

/// That the statement's expressions can all be worked out.
classes::Expr survival(const classes::Statement& statement, Overflow overflow);
/// `survival -> formula`
classes::Expr if_survived(const classes::Statement& statement, Overflow overflow, const classes::Expr& formula);
/// The conjuncts, with those of each `if_survived` in its place.
std::vector<classes::Expr> conjuncts_if_survived(const classes::Expr& formula);

}  // namespace tropism::prove
