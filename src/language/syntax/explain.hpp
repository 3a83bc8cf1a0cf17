// From "the grammar wanted this and found that" to a message that names the likely cause.
#pragma once

#include <string_view>

#include "language/syntax/diagnostics.hpp"
#include "language/syntax/outline.hpp"
#include "language/syntax/token.hpp"

namespace tropism::syntax {

/// The names of the rules that explanations tell apart. A sign or keyword is wanted as itself, in backticks.
namespace wanted {
inline constexpr const char* term = "a term";
inline constexpr const char* name = "a name";
inline constexpr const char* key = "a key";
inline constexpr const char* record_end = "`,` or `}`";
}  // namespace wanted

struct Failure {
  Place place;
  /// The first token of the item.
  const Token& start;
  const Token& found;
  std::string_view wanted;
};

Diagnostic explain(const Failure& failure);

}  // namespace tropism::syntax
