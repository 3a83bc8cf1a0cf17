#include "language/syntax/foreign.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/unicode.hpp"
#include "language/syntax/excerpt.hpp"

namespace tropism::syntax {
namespace {

constexpr std::string_view for_equal = "write `=`, which both compares and binds";
constexpr std::string_view for_unequal = "write `!=`";
constexpr std::string_view for_not = "write `not p` for what does not hold, or `~p` for the complement of p";
constexpr std::string_view for_rule =
    "a knowledge rule is `head :- condition.`, and a trigger is `trigger name: condition -> effects.`";
constexpr std::string_view for_act = "an agent's act is written `DONE(Agent, Act)` or `[Agent, Act]`";
constexpr std::string_view for_equivalence = "write `(a -> b) & (b -> a)`";
constexpr std::string_view for_curly_quotes = "write straight quotes: \"a string\" or 'an atom'";
constexpr std::string_view for_consequence = "write `entails(Formula)`, which takes the beliefs as its premises";
constexpr std::string_view for_minus = "write the plain hyphen `-`";

constexpr auto known = std::to_array<ForeignSign>({
    {";",
     "end an item with a full stop; join formulas with `&` (and) or `|` (or), and the steps of an action with `&`"},
    {"==", for_equal},
    {"===", for_equal},
    {"=:=", for_equal},
    {":=", "write `=` to bind a variable, or `set name(Value)` to change a belief"},
    {"\\=", for_unequal},
    {"\\==", for_unequal},
    {"=\\=", for_unequal},
    {"!==", for_unequal},
    {"<>", for_unequal},
    {"/=", for_unequal},
    {"≠", for_unequal},
    {"=<", "write `<=`"},
    {"≤", "write `<=`"},
    {"≥", "write `>=`"},
    {"=>", "write `->` for a branch, or `>=` to compare"},
    {"→", "write `->`"},
    {"⇒", "write `->`"},
    {"⟶", "write `->`"},
    {"⟹", "write `->`"},
    {"⊃", "write `->`"},
    {"↔", for_equivalence},
    {"⇔", for_equivalence},
    {"≡", for_equivalence},
    {"⊢", for_consequence},
    {"⊨", for_consequence},
    {"⊤", "write `true`"},
    {"⊥", "write `not true`"},
    {"∼", "write `~`"},
    {"^", "the complement of p is `~p`; a power is `pow(X, Y)`"},
    {"。", "write the plain full stop `.`"},
    {"&&", "write `&`"},
    {"∧", "write `&`"},
    {"||", "write `|`"},
    {"∨", "write `|`"},
    {"\\+", "write `not`"},
    {"¬", for_not},
    {"!", "write `not p` to negate, `D(p)` for a goal, or `I(act)` to act; there is no cut"},
    {"<-", for_rule},
    {"←", for_rule},
    {"≪", for_act},
    {"≫", for_act},
    {"<<", for_act},
    {">>", for_act},
    {"«", for_act},
    {"»", for_act},
    {"⟨", for_act},
    {"⟩", for_act},
    {"∀", "write `forall(condition, test)`, or `each (condition -> effects)`"},
    {"∃", "leave it out: a condition holds if some value of its variables makes it hold"},
    {"∈", "write `member(X, List)`"},
    {"−", for_minus},
    {"–", for_minus},
    {"—", for_minus},
    {"×", "write `*`"},
    {"·", "write `*`"},
    {"÷", "write `/` or `div`"},
    {"%", "write `mod` for a remainder, or `//` to start a comment"},
    {"#", "write `//` to start a comment; other text goes in quotes"},
    {"$", "a parameter is `$name`, with no space"},
    {"?", "a blank in a question is `?name`, with no space"},
    {"`", "write 'an atom' or \"a string\" with straight quotes"},
});

}  // namespace

std::span<const ForeignSign> foreign_signs() { return known; }

Diagnostic explain_foreign(const Token& token) {
  const auto first = first_character(token.text);
  const Span opening{token.file, token.begin, token.begin + static_cast<std::uint32_t>(first.length)};
  if (token.is(Kind::unclosed)) {
    if (token.text.find(first.code == '"' ? "”" : "’") != std::string_view::npos)
      return {opening, "this quote is closed by a curly one", std::string(for_curly_quotes)};
    return {opening, first.code == '"' ? "unclosed string" : "unclosed quoted atom",
            fmt::format("add the closing {} on the same line; a line break is written `\\n`", token.text.front())};
  }
  if (is_curly_quote(first.code)) {
    return {opening, fmt::format("curly quote {}", cited(token.text.substr(0, first.length))),
            std::string(for_curly_quotes)};
  }
  for (const auto& sign : known) {
    if (sign.text == token.text) {
      return {token.span(), fmt::format("`{}` is not part of Tropism", sign.text), std::string(sign.hint)};
    }
  }
  const auto code = code_point(first.code);
  if (is_invisible(first.code)) return {opening, "unexpected invisible character " + code, "delete it"};
  const auto twin = plain_twin(first.code);
  return {opening, fmt::format("unexpected character {} ({})", cited(token.text), code),
          (twin ? "write the plain " + cited(*twin) : "delete it") +
              ", or put the text in quotes: 'an atom' or \"a string\""};
}

}  // namespace tropism::syntax
