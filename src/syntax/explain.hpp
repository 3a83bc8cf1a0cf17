// From "the grammar wanted this and found that" to a message that names the likely cause.
#pragma once

#include <cstdint>
#include <string_view>

#include "syntax/diagnostics.hpp"
#include "syntax/token.hpp"

namespace tropism::syntax {

/// What is being read.
enum class Place : std::uint8_t { file, acl, protocol, body, expression };

/// The names of the rules that explanations tell apart. A sign or keyword is wanted as itself, in backticks.
namespace wanted {
inline constexpr const char* term = "a term";
inline constexpr const char* name = "a name";
}  // namespace wanted

struct Failure {
  Place place;
  /// The first token of the item.
  const Token& start;
  const Token& found;
  std::string_view wanted;
};

Diagnostic explain(const Failure& failure);

/// The keyword of a top-level declaration, used as one.
bool opens_declaration(const Token& token);
/// The keyword of an item of an ACL, used as one.
bool opens_acl_item(const Token& token);
/// A full stop, and not the dot of `a.b` or `.5`.
bool ends_item(const Token& token);

}  // namespace tropism::syntax
