// Ground terms with gaps, such as `price(book, ?p)`.
#pragma once

#include <vector>

#include "language/term/terms.hpp"

namespace tropism {

/// Each once, from left to right.
std::vector<Term> blanks_of(Term question);

/// `form`, with the values that `answer` has for the blanks of `question`. No term if it is no answer to that.
Term filled(Terms& terms, Term form, Term question, Term answer);

}  // namespace tropism
