// Signs that people bring from Prolog, AgentSpeak, C, Pitt's paper or a word processor, and what to write instead.
#pragma once

#include <span>
#include <string_view>

#include "language/syntax/diagnostics.hpp"
#include "language/syntax/token.hpp"

namespace tropism::syntax {

struct ForeignSign {
  std::string_view text;
  std::string_view hint;
};

std::span<const ForeignSign> foreign_signs();

/// For a token of the kind `foreign` or `unclosed`.
Diagnostic explain_foreign(const Token& token);

}  // namespace tropism::syntax
