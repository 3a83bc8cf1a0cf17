// Source text made fit for a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "language/syntax/source.hpp"

namespace tropism::syntax {

struct Excerpt {
  std::string text;
  /// Where the span lies in the text, in cells of a terminal.
  std::size_t offset = 0;
  std::size_t width = 1;
};

/// The line on which a span begins, or a window of it if it is long.
Excerpt excerpt(const Sources& sources, Span span);

/// Tabs become spaces; what a terminal would obey or hide, and what is not UTF-8, becomes U+FFFD.
std::string printable(std::string_view text);

/// In backticks for a message, and cut short if it is long.
std::string cited(std::string_view text);

}  // namespace tropism::syntax
