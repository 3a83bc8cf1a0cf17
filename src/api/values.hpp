// Between the terms of a run and the values that its embedder keeps.
#pragma once

#include "language/term/term.hpp"
#include "tropism/value.hpp"

namespace tropism {

/// Takes a ground term.
Value value_of(Term term);
/// Throws Error unless it is UTF-8, as all that goes into the journal must be.
std::string checked_text(std::string_view text);

}  // namespace tropism
