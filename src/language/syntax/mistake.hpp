#pragma once

#include <exception>
#include <string>
#include <utility>

#include "language/syntax/diagnostics.hpp"

namespace tropism::syntax {

/// Abandons the item being read. It never leaves the reader that throws it.
struct Mistake : std::exception {
  Mistake(Span span, std::string message, std::string hint)
      : diagnostic{.span = span, .message = std::move(message), .hint = std::move(hint)} {}

  [[nodiscard]] const char* what() const noexcept override { return diagnostic.message.c_str(); }

  Diagnostic diagnostic;
};

}  // namespace tropism::syntax
