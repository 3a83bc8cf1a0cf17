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

/// In the rules of the classes, `max(a, b)` is a belief or the call of a method.
bool has_functions(const Sources& sources, std::uint32_t file) {
  return !sources.is_first_edition && !sources.is_derived({file, 0, 0});
}

}  // namespace

ast::File parse_file(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics) {
  if (sources[file].is_sheet) return {};
  const auto tokens = tokens_of(sources, file, diagnostics);
  if (!tokens) return {};
  syntax::Reader reader(*tokens, diagnostics);
  reader.terms.knows_functions = has_functions(sources, file);
  syntax::read_file(reader);
  return std::move(reader.file).finish();
}

std::optional<ast::Expr> parse_expression(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics) {
  const auto earlier = diagnostics.all().size();
  const auto tokens = tokens_of(sources, file, diagnostics);
  if (!tokens) return std::nullopt;
  syntax::Reader reader(*tokens, diagnostics);
  reader.terms.knows_functions = has_functions(sources, file);
  if (!syntax::read_formula(reader) || diagnostics.all().size() > earlier) return std::nullopt;
  return reader.terms.take();
}

}  // namespace tropism
