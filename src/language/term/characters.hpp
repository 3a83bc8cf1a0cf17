// Which characters make up names. The parser and the printer share this, so that printed terms read back.
#pragma once

#include <string_view>

namespace tropism {

/// A letter that is not a capital: it starts an atom.
bool starts_atom(char32_t character);
/// A capital or an underscore.
bool starts_variable(char32_t character);
bool continues_name(char32_t character);
/// `not`, `each`, `else`, `self`, `true`, `div` and `mod`.
bool is_reserved(std::string_view word);
/// Whether an atom can be written without quotes.
bool is_plain_name(std::string_view text);

}  // namespace tropism
