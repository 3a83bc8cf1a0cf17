// One ground term from text that comes from outside a program, such as the content of a message.
#pragma once

#include <string_view>

#include "language/term/terms.hpp"

namespace tropism {

/// Reads what `print` writes. It is data: arithmetic stays as written. `self`, also as implied by `B(p)`, is `speaker`,
/// and is a mistake without one. Throws InputError, whose message gives the column.
Term read_term(Terms& terms, std::string_view text, Term speaker = {});

}  // namespace tropism
