// What single tokens stand for. Both throw a Mistake if the token stands for nothing.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "language/syntax/token.hpp"

namespace tropism::syntax {

/// The sign comes in here because the least integer has no positive twin.
std::variant<std::int64_t, double> number_value(const Token& token, bool negative);

/// Without its quotes, escapes, `$` or `?`; and normalised, unless it is a string.
std::string text_value(const Token& token);

}  // namespace tropism::syntax
