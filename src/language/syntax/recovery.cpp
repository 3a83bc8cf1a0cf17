#include "language/syntax/recovery.hpp"

#include <algorithm>

namespace tropism::syntax {
namespace {

/// Whether the rest of the file closes a block of this kind, and the one around it if there is one.
bool is_closed_later(Place block, const Token& from) {
  int open = block == Place::protocol ? 2 : 1;
  for (const auto* token = &from; !token->is(Kind::end); ++token) {
    if (token->is(Kind::open_brace)) ++open;
    if (token->is(Kind::close_brace) && --open == 0) return true;
  }
  return false;
}

bool stands_first(const Token& token) {
  return token.starts_line || token.previous().is(Kind::stop, Kind::open_brace, Kind::close_brace);
}

/// Layout means nothing to the grammar, but it shows where an item that has lost its full stop was meant to end.
bool is_laid_out_as_item(const Token& token, const Token& start) {
  const auto& before = token.previous();
  const bool could_end = ends_term(before) || before.is(Kind::unclosed, Kind::foreign, Kind::close_brace);
  const bool could_start = is_functor(token) || token.is(Kind::tilde);
  return token.starts_line && token.indent <= start.indent && could_end && could_start;
}

bool starts_anew(const Token& token, const Token& start, bool by_layout) {
  return (stands_first(token) && opens_declaration(token)) || (by_layout && is_laid_out_as_item(token, start));
}

}  // namespace

const Token& Recovery::report(const Failure& failure) {
  if (!(failure.found.is(Kind::end) && tokens_.cut_short)) report(explain(failure));
  return failure.found;
}

const Token& Recovery::report(const Diagnostic& diagnostic) {
  diagnostics_.error(diagnostic.span, diagnostic.message, diagnostic.hint);
  const auto& all = tokens_.all;
  return *std::ranges::lower_bound(all.begin() + 1, all.end(), diagnostic.span.end, {}, &Token::end);
}

bool Recovery::has_item(Place place, const Token& brace, const Token*& at) {
  if (diagnostics_.full()) at = &tokens_.all.back();
  if (place == Place::file) return !at->is(Kind::end);
  if (at->is(Kind::close_brace)) {
    ++at;
    return false;
  }
  const bool belongs_outside = opens_declaration(*at) || (place == Place::protocol && opens_acl_item(*at));
  if (!at->is(Kind::end) && (!belongs_outside || is_closed_later(place, *at))) return true;
  if (brace.is(Kind::open_brace) && !(at->is(Kind::end) && tokens_.cut_short)) {
    diagnostics_.error(brace.span(), "unclosed `{`", "add the matching `}` after its last item");
  }
  return false;
}

const Token& Recovery::skip_item(Place place, const Token& start, const Token& stopped) {
  // Items that have strayed out of their block are one mistake, so their full stops end nothing.
  const bool by_stop = place != Place::file || start.is_word("import") || start.is_word("param") ||
                       start.is_word("expect") || start.is(Kind::stop);
  int braces = 0;
  bool in_block = false;
  for (const auto* token = &stopped;; ++token) {
    if (token->is(Kind::end)) return *token;
    if (token != &start && starts_anew(*token, start, braces == 0 && place != Place::file)) return *token;
    if (by_stop && (braces == 0 || !in_block) && ends_item(*token)) return token->next();
    // A brace where a term should be, as in `p({a})`, holds no items.
    if (token->is(Kind::open_brace) && ++braces == 1) in_block = ends_term(token->previous()) || token->starts_line;
    if (!token->is(Kind::close_brace)) continue;
    if (--braces < 0) return place == Place::file ? token->next() : *token;
    if (braces == 0 && in_block) return token->next();
  }
}

const Token* Recovery::skip_heading(Place block, const Token& stopped) {
  for (const auto* token = &stopped; !ends_item(*token) && !token->is(Kind::close_brace, Kind::end); ++token) {
    if (token->is(Kind::open_brace)) return &token->next();
    if (token->starts_line && (opens_declaration(*token) || opens_acl_item(*token))) break;
  }
  // The brace itself may be what is missing.
  return stopped.starts_line && !opens_declaration(stopped) && is_closed_later(block, stopped) ? &stopped : nullptr;
}

}  // namespace tropism::syntax
