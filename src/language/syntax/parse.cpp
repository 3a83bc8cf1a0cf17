#include "language/syntax/parse.hpp"

#include <utility>

#include "language/syntax/encoding.hpp"
#include "language/syntax/lexer.hpp"
#include "language/syntax/reader.hpp"

namespace tropism {
namespace {

std::optional<syntax::Tokens> tokens_of(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics) {
  const auto& text = sources[file].text;
  if (const auto fault = syntax::check_encoding(text, file)) {
    diagnostics.error(fault->span, fault->message, fault->hint);
    return std::nullopt;
  }
  return syntax::tokenise(text, file, diagnostics);
}

}  // namespace

ast::File parse_file(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics) {
  const auto tokens = tokens_of(sources, file, diagnostics);
  if (!tokens) return {};
  syntax::Reader reader(*tokens, diagnostics);
  syntax::read_file(reader);
  return std::move(reader.file).finish();
}

std::optional<ast::Expr> parse_expression(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics) {
  const auto earlier = diagnostics.all().size();
  const auto tokens = tokens_of(sources, file, diagnostics);
  if (!tokens) return std::nullopt;
  syntax::Reader reader(*tokens, diagnostics);
  if (!syntax::read_formula(reader) || diagnostics.all().size() > earlier) return std::nullopt;
  return reader.terms.take();
}

}  // namespace tropism
