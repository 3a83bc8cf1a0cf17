// From text to a syntax tree. No Spirit type leaves this folder.
#pragma once

#include <optional>

#include "language/syntax/ast.hpp"
#include "language/syntax/diagnostics.hpp"

namespace tropism {

/// Brackets and prefixes inside one another. The parser recurses on these.
constexpr int max_nesting = 200;
/// Height of a syntax tree, which a chain such as `1 + 2 + 3 + …` adds to. Later stages recurse on it.
constexpr int max_tree_height = 500;

/// Goes on after a mistake, and returns what could be read.
ast::File parse_file(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics);

/// Reads a whole file as one term or formula, as given on the command line.
std::optional<ast::Expr> parse_expression(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics);

}  // namespace tropism
