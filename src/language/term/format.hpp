// `format(Template, Values, String)`, on fmt.
#pragma once

#include "language/term/terms.hpp"

namespace tropism {

/// The greatest width or precision. fmt would take the time and the memory for any.
constexpr std::int64_t max_format_width = 10'000;

/// Throws RuleError if the template does not fit the list of values.
Term formatted(Terms& terms, Term text, Term values);

}  // namespace tropism
