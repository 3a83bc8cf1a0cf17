// Where to go on after a mistake, so that the next error is a new mistake and not an echo of this one.
//
// Some of this scans far ahead, but only on the way to an error, and errors are limited in number.
#pragma once

#include "language/syntax/diagnostics.hpp"
#include "language/syntax/explain.hpp"
#include "language/syntax/lexer.hpp"

namespace tropism::syntax {

class Recovery {
 public:
  Recovery(const Tokens& tokens, Diagnostics& diagnostics) : tokens_(tokens), diagnostics_(diagnostics) {}

  /// Both return the token at which reading stopped.
  const Token& report(const Failure& failure);
  const Token& report(const Diagnostic& diagnostic);

  /// Whether another item starts at `at`. If not, moves past the end of the block that `brace` opened.
  bool has_item(Place place, const Token& brace, const Token*& at);

  /// The first token after the item that began at `start`.
  [[nodiscard]] static const Token& skip_item(Place place, const Token& start, const Token& stopped);
  /// The first token of the `block` whose heading has a mistake, if there is such a block.
  [[nodiscard]] static const Token* skip_heading(Place block, const Token& stopped);

 private:
  const Tokens& tokens_;
  Diagnostics& diagnostics_;
};

}  // namespace tropism::syntax
