// Whether two names, or two sketches, differ only by a slip of the fingers.
#pragma once

#include <string>

#include "language/term/term.hpp"

namespace tropism::check {

/// Short names, and those that differ only in digits, are more likely two words than one.
bool is_misspelling(std::string_view written, std::string_view meant);
/// Also if they agree, or if only the number of arguments differs.
bool is_misspelling(Term written, Term meant, Term anything);

/// With `_` for anything.
std::string sketch_text(Term sketch, Term anything);

}  // namespace tropism::check
