// The functions that are evaluated as operands, as in `sqrt(X) > 2`. Each throws RuleError rather than give a result
// that is wrong or is no number.
#pragma once

#include <span>
#include <string_view>

#include "language/term/functions.hpp"

namespace tropism {

std::span<const Function> value_functions();

/// Null if there is none.
const Function* find_value_function(std::string_view name, std::size_t inputs);

/// Of the functor of a computed term that is no operator. `second` is unused if it takes one argument.
inline Term apply_function(Terms& terms, const Symbol& functor, Term first, Term second) {
  return value_functions()[functor.function - 1U].apply(terms, first, second);
}

Term sum_of(Terms& terms, std::span<const Term> numbers);

}  // namespace tropism
