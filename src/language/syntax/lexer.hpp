// From characters to tokens.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "language/syntax/diagnostics.hpp"
#include "language/syntax/token.hpp"

namespace tropism::syntax {

struct Tokens {
  /// With a sentinel at each end.
  std::vector<Token> all;
  /// An unclosed comment took the rest of the file, so whatever seems missing at the end may well be there.
  bool cut_short = false;
};

/// The text must be valid UTF-8. Only mistakes between tokens are reported here: the others become tokens that no
/// rule accepts, so that an item is blamed once.
Tokens tokenise(std::string_view text, std::uint32_t file, Diagnostics& diagnostics);

}  // namespace tropism::syntax
