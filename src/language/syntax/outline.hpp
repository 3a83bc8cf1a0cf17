// Which items stand where and what they look like, for explaining a mistake and for going on after it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "language/syntax/token.hpp"

namespace tropism::syntax {

/// What is being read.
enum class Place : std::uint8_t { file, acl, protocol, body, expression };

struct Construct {
  std::string_view keyword;
  Place place;
  std::string_view shape;
};

/// What this word starts where it is a keyword, if anything.
const Construct* construct_of(const Token& token);
std::vector<std::string> keywords_in(Place place);
/// Such as "inside a `protocol`".
std::string_view where(Place place);
/// The hint of last resort: what the item that begins at `start` should look like.
std::string shape(Place place, const Token& start);

/// The keyword of a top-level declaration, used as one.
bool opens_declaration(const Token& token);
/// The keyword of an item of an ACL, used as one.
bool opens_acl_item(const Token& token);
/// A full stop, and not the dot of `a.b` or `.5`.
bool ends_item(const Token& token);

}  // namespace tropism::syntax
