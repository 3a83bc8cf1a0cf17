#include "language/syntax/explain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <optional>
#include <string>
#include <vector>

#include "base/unicode.hpp"
#include "language/syntax/agentspeak.hpp"
#include "language/syntax/excerpt.hpp"
#include "language/syntax/foreign.hpp"
#include "language/term/characters.hpp"

namespace tropism::syntax {
namespace {

using Explanation = std::optional<Diagnostic>;

constexpr std::string_view for_plus = "leave out the `+`: the effect `p` adds p, and `not p` removes it";

std::string describe(const Token& token) { return token.is(Kind::end) ? "the end of the text" : cited(token.text); }
Span just_after(const Token& token) { return {.file = token.file, .begin = token.end(), .end = token.end()}; }
bool is_boundary(const Token& token) { return ends_item(token) || token.is(Kind::close_brace, Kind::end); }
bool is_in_acl(const Failure& failure) { return failure.place == Place::acl || failure.place == Place::protocol; }
bool wants_stop(const Failure& failure) { return failure.wanted == "`.`"; }
bool wants_closing(const Failure& failure) {
  return failure.wanted == "`)`" || failure.wanted == "`]`" || failure.wanted == wanted::record_end;
}

/// A whole term has been read, and what follows does not go on from it.
bool is_after_term(const Failure& failure) {
  return wants_stop(failure) || wants_closing(failure) || failure.place == Place::expression;
}

Diagnostic unexpected(const Failure& failure, std::string hint) {
  const auto& found = failure.found;
  return {found.is(Kind::end) ? just_after(found.previous()) : found.span(),
          fmt::format("expected {}, found {}", failure.wanted, describe(found)), std::move(hint)};
}

Diagnostic reserved(const Token& word) {
  return {word.span(), cited(word.text) + " is a reserved word",
          fmt::format("choose another name, or write it in quotes: `'{}'`", word.text)};
}

/// In `p("a). q("b").` the quote left over is the last, but the one at fault is the first.
Explanation mispaired_quote(const Failure& failure) {
  auto before = failure.found.previous();
  if (!before.is(Kind::string, Kind::quoted) || failure.found.is(Kind::unclosed)) return std::nullopt;
  for (const auto* token = &failure.found; !token->starts_line && !token->is(Kind::end); ++token) {
    if (token->is(Kind::unclosed) && token->text.front() == before.text.front()) {
      before.kind = Kind::unclosed;
      return explain_foreign(before);
    }
  }
  return std::nullopt;
}

Explanation foreign_token(const Failure& failure) {
  const auto& found = failure.found;
  // The dash of what was meant as `:-`.
  if (found.is(Kind::colon) && found.next().is(Kind::foreign) && found.next().glued())
    return explain_foreign(found.next());
  if (!found.is(Kind::foreign, Kind::unclosed)) return std::nullopt;
  return explain_foreign(found);
}

/// The paper's `B_s φ` and `Bₛ φ`.
Explanation bare_modality(const Failure& failure) {
  const auto& before = failure.found.previous();
  if (!before.is(Kind::variable) || !is_leaf(failure.found) || failure.found.starts_line) return std::nullopt;
  const auto subscript = before.text.substr(1);
  if (std::string_view("BDIK").find(before.text.front()) == std::string_view::npos ||
      !(subscript.empty() || subscript.starts_with('_') || plain_twin(first_character(subscript).code))) {
    return std::nullopt;
  }
  return Diagnostic{
      before.span(), "a modality takes brackets, and no subscript",
      fmt::format("write `{0}(p)` for the agent's own, or `{0}(r, p)` for that of r", before.text.front())};
}

Explanation unnamed_rule(const Failure& failure) {
  const auto& start = failure.start;
  if (failure.place != Place::body || !(start.is_word("trigger") || start.is_word("tropism"))) return std::nullopt;
  const auto& next = start.next();
  if (!next.is(Kind::open_square, Kind::colon) && !(is_functor(next) && is_applied(next))) return std::nullopt;
  return Diagnostic{next.span(), fmt::format("this {} needs a name", start.text),
                    fmt::format("the form is `{}`", construct_of(start)->shape)};
}

bool has_try(const Failure& failure) {
  return std::any_of(&failure.start, &failure.found, [](const Token& token) { return token.text == "try"; });
}

Explanation unbracketed_try(const Failure& failure) {
  if (!failure.found.is(Kind::ampersand) || failure.wanted != "`else`") return std::nullopt;
  return unexpected(failure, "each part of a `try` is one effect, so bracket several: `try (a & b) else c`");
}

Explanation wrong_import(const Failure& failure) {
  if (!failure.start.is_word("import") || !failure.start.next().is(Kind::string)) return std::nullopt;
  if (failure.place == Place::file && failure.found.is_word("as")) {
    return Diagnostic{failure.start.span(), "imported facts cannot stand here",
                      fmt::format("they belong {}", where(Place::body))};
  }
  if (failure.place != Place::body || failure.wanted != "`as`") return std::nullopt;
  return unexpected(failure, fmt::format(R"(the form is `import "prices.csv" as price.`; a source file is imported {})",
                                         where(Place::file)));
}

Explanation wrong_key(const Failure& failure) {
  if (failure.wanted != wanted::key) return std::nullopt;
  if (failure.found.is(Kind::close_record)) return unexpected(failure, "delete the `,` before it");
  return unexpected(failure,
                    "a key is an atom, such as `item` or `'Item 2'`; for one in a variable, use `field` or `put`");
}

Explanation misplaced_item(const Failure& failure) {
  const auto& start = failure.start;
  if (failure.place == Place::expression || !introduces(start) || &failure.found > &start.next()) return std::nullopt;
  const auto* construct = construct_of(start);
  if (construct == nullptr || construct->place == failure.place) return std::nullopt;
  return Diagnostic{start.span(), cited(start.text) + " cannot stand here",
                    fmt::format("it belongs {}", where(construct->place))};
}

Explanation misspelt_keyword(const Failure& failure) {
  const auto& start = failure.start;
  if (!start.is(Kind::name, Kind::variable) || &failure.found > &start.next()) return std::nullopt;
  if (!is_leaf(start.next()) || start.next().starts_line || construct_of(start) != nullptr) return std::nullopt;
  const auto meant = nearest(start.text, keywords_in(failure.place));
  if (!meant) return std::nullopt;
  return Diagnostic{start.span(), "unknown keyword " + cited(start.text), fmt::format("did you mean `{}`?", *meant)};
}

Explanation misspelt_clause(const Failure& failure) {
  if (!failure.found.is(Kind::name, Kind::variable) || wants_closing(failure)) return std::nullopt;
  std::vector<std::string> keywords;
  if (failure.wanted == "`{`") keywords = {"extends", "speaks", "for", "inhabits"};
  if (failure.place == Place::protocol && failure.found.previous().is(Kind::colon)) {
    keywords = {"initiator", "participant", "after"};
  }
  const auto meant = nearest(failure.found.text, keywords);
  if (!meant) return std::nullopt;
  return unexpected(failure, fmt::format("did you mean `{}`?", *meant));
}

/// Whether the rest of the item closes this many brackets.
bool closes(const Token& from, std::size_t open) {
  for (const auto* token = &from; !is_boundary(*token); ++token) {
    if (is_opening(*token)) ++open;
    if (token->is(Kind::unclosed) || (is_closing(*token) && --open == 0)) return true;
  }
  return false;
}

Explanation unbalanced_bracket(const Failure& failure) {
  const auto& found = failure.found;
  std::vector<const Token*> open;
  for (const auto* token = &failure.start; token != &found; ++token) {
    if (is_opening(*token)) open.push_back(token);
    if (is_closing(*token)) open.pop_back();
  }
  if (open.empty()) {
    if (!is_closing(found)) return std::nullopt;
    return Diagnostic{found.span(), cited(found.text) + " closes nothing", "delete it, or add the opening bracket"};
  }

  const auto& inner = *open.back();
  const std::string_view closing = inner.is(Kind::open_round) ? ")" : inner.is(Kind::open_square) ? "]" : "}";
  const bool mismatched = is_closing(found) && found.text != closing;
  const bool left_open = (wants_closing(failure) || is_boundary(found)) && !closes(found, open.size());
  if (!mismatched && !left_open) return std::nullopt;
  return Diagnostic{inner.span(), "unclosed " + cited(inner.text),
                    fmt::format("add the matching `{}` before {}", closing, describe(found))};
}

Explanation misused_word(const Failure& failure) {
  const auto& found = failure.found;
  if (failure.wanted == wanted::term && found.is(Kind::negation, Kind::each)) {
    return Diagnostic{found.span(), cited(found.text) + " binds more loosely than the operator before it",
                      fmt::format("put it in brackets: `({} ...)`", found.text)};
  }
  if (is_reserved(found.text) && !is_after_term(failure) && &found != &failure.start) {
    return reserved(found);
  }
  if (failure.wanted == wanted::name && found.is(Kind::variable)) {
    return unexpected(failure,
                      "a name starts with a small letter, or is in single quotes; a capital starts a variable");
  }
  return std::nullopt;
}

Explanation missing_term(const Failure& failure) {
  if (failure.wanted != wanted::term || &failure.found == &failure.start) return std::nullopt;
  const auto& found = failure.found;
  const auto& before = found.previous();
  if (found.is(Kind::stop) && !ends_item(found) && found.next().is(Kind::number))
    return unexpected(failure, "a number starts with a digit, as in `0.5`");
  if (found.is(Kind::arrow) && before.is(Kind::close_square))
    return unexpected(failure, "delete the `->`: the effects follow `[Agent, Act]` at once");
  if (found.is(Kind::plus)) return unexpected(failure, std::string(for_plus));
  if (found.is(Kind::open_brace) && !is_leaf(before)) {
    return unexpected(failure, "group with `( )`, and write a list in `[ ]`; a record is `{key: value}`");
  }
  if (before.is(Kind::open_round) && found.is(Kind::close_round)) {
    return unexpected(failure, "a term with no arguments has no brackets: write `stop`, not `stop()`");
  }
  if (before.is(Kind::colon, Kind::close_square) || is_leaf(before)) return std::nullopt;
  return unexpected(failure, fmt::format("add a term after {0}, or delete the {0}", cited(before.text)));
}

Explanation comma_for_operator(const Failure& failure) {
  const auto& found = failure.found;
  if (!is_after_term(failure) || !found.is(Kind::comma) || &found == &failure.start) return std::nullopt;
  if (!is_in_acl(failure) && failure.wanted != "`]`") {
    return Diagnostic{found.span(), "`,` only separates arguments and the elements of a list",
                      "write `&` to join conditions or effects, or `[a, b]` for a list"};
  }
  if (wants_stop(failure)) {
    return unexpected(failure, "separate the choices with `|`, and join tests with `&`");
  }
  return std::nullopt;
}

/// A whole term, and then on the same line a word or a bracket that cannot follow one.
Explanation wrong_sequel(const Failure& failure) {
  const auto& found = failure.found;
  const auto& before = found.previous();
  if (!is_after_term(failure) || &found == &failure.start || found.starts_line) return std::nullopt;
  if (failure.place == Place::expression && found.is(Kind::stop) && found.next().is(Kind::end))
    return unexpected(failure, "leave out the full stop");
  if (found.is_word("is")) return unexpected(failure, "write `=`: arithmetic is evaluated wherever it stands");
  if (found.is_word("and")) return unexpected(failure, "write `&`");
  if (found.is_word("or")) return unexpected(failure, "write `|`");
  if (found.is(Kind::otherwise) && has_try(failure)) return unexpected(failure, "write `try (…)`, with a space");
  if (found.is(Kind::otherwise)) return unexpected(failure, "the last branch is written `| else -> effects`");
  if (before.is(Kind::number) && found.is(Kind::name) && found.text.size() <= 2 && !found.is_word("if")) {
    return unexpected(failure, "an operator or a full stop is missing; a duration has no space, as in `30s`");
  }
  if (!found.is(Kind::open_round)) return std::nullopt;
  if (before.is(Kind::variable) && !found.glued()) {
    return unexpected(failure, fmt::format("delete the space: alone, {} is a variable", cited(before.text)));
  }
  if (is_reserved(before.text)) {
    return reserved(before);
  }
  if (is_in_acl(failure) && is_name(before)) return unexpected(failure, "give the name alone here, without arguments");
  return std::nullopt;
}

Explanation missing_stop(const Failure& failure) {
  const auto& found = failure.found;
  if (!wants_stop(failure) || !(starts_term(found) || is_boundary(found))) return std::nullopt;
  const bool item_is_over = is_boundary(found) || (found.starts_line && found.indent <= failure.start.indent);
  return Diagnostic{
      just_after(found.previous()), "missing full stop",
      item_is_over ? "end the item with `.`"
                   : fmt::format("end the item with `.`, or put an operator such as `&` before {}", describe(found))};
}

Explanation missing_comma(const Failure& failure) {
  if (!wants_closing(failure)) return std::nullopt;
  return unexpected(failure,
                    "put `,` between arguments and `&` between formulas; text with spaces or signs needs quotes");
}

Explanation stray_sign(const Failure& failure) {
  const auto& found = failure.found;
  if (&found != &failure.start || failure.place == Place::expression) return std::nullopt;
  if (found.is(Kind::close_brace)) return Diagnostic{found.span(), "`}` closes nothing", "delete it, or add the `{`"};
  if (found.is(Kind::stop)) {
    return Diagnostic{found.span(), "this full stop ends nothing", "delete it; there is none after a `}`"};
  }
  if (found.is(Kind::plus) && failure.place == Place::body) return unexpected(failure, std::string(for_plus));
  return std::nullopt;
}

}  // namespace

Diagnostic explain(const Failure& failure) {
  // The more a cause explains, the earlier it comes.
  for (const auto cause :
       {mispaired_quote, explain_agentspeak, foreign_token, bare_modality, unnamed_rule, wrong_import, wrong_key,
        unbracketed_try, misplaced_item, misspelt_keyword, misspelt_clause, unbalanced_bracket, misused_word,
        missing_term, comma_for_operator, wrong_sequel, missing_stop, missing_comma, stray_sign}) {
    if (auto explanation = cause(failure)) return std::move(*explanation);
  }
  return unexpected(failure, shape(failure.place, failure.start));
}

}  // namespace tropism::syntax
