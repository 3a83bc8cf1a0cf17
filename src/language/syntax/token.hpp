// The words and signs of a source file.
//
// Tokens lie in one array between two sentinels, so any token may look at the one before it and, unless it is the
// `end`, at the one after it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "language/syntax/source.hpp"

namespace tropism::syntax {

enum class Kind : std::uint8_t {
  name,
  quoted,
  variable,
  number,
  string,
  parameter,
  blank,
  negation,
  each,
  otherwise,
  self,
  truth,
  div,
  mod,
  open_round,
  close_round,
  open_square,
  close_square,
  open_brace,
  close_brace,
  open_record,  // a brace that stands where a term can
  close_record,
  stop,
  range,
  comma,
  colon,
  neck,
  bar,
  arrow,
  ampersand,
  equal,
  unequal,
  less,
  at_most,
  greater,
  at_least,
  at,
  plus,
  minus,
  star,
  slash,
  tilde,
  unclosed,  // a quote and the rest of its line
  foreign,   // not of this language; no rule accepts it
  end,
};

struct Spelling {
  std::string_view text;
  Kind kind;
};

inline constexpr auto reserved_words = std::to_array<Spelling>({
    {"not", Kind::negation},
    {"each", Kind::each},
    {"else", Kind::otherwise},
    {"self", Kind::self},
    {"true", Kind::truth},
    {"div", Kind::div},
    {"mod", Kind::mod},
});

inline constexpr auto signs = std::to_array<Spelling>({
    {"(", Kind::open_round}, {")", Kind::close_round}, {"[", Kind::open_square}, {"]", Kind::close_square},
    {"{", Kind::open_brace}, {"}", Kind::close_brace}, {".", Kind::stop},        {"..", Kind::range},
    {",", Kind::comma},      {":", Kind::colon},       {":-", Kind::neck},       {"|", Kind::bar},
    {"->", Kind::arrow},     {"&", Kind::ampersand},   {"=", Kind::equal},       {"!=", Kind::unequal},
    {"<", Kind::less},       {"<=", Kind::at_most},    {">", Kind::greater},     {">=", Kind::at_least},
    {"@", Kind::at},         {"+", Kind::plus},        {"-", Kind::minus},       {"*", Kind::star},
    {"/", Kind::slash},      {"~", Kind::tilde},
});

struct Token {
  std::string_view text;
  std::uint32_t file = 0;
  std::uint32_t begin = 0;
  /// Bytes between the start of its line and it.
  std::uint32_t indent = 0;
  Kind kind = Kind::end;
  bool starts_line = false;
  /// It is the `[` of two elements that a term follows: the prefix `[Agent, Act]`.
  bool opens_head = false;

  [[nodiscard]] std::uint32_t end() const { return begin + static_cast<std::uint32_t>(text.size()); }
  [[nodiscard]] Span span() const { return {.file = file, .begin = begin, .end = end()}; }
  [[nodiscard]] const Token& previous() const { return this[-1]; }
  [[nodiscard]] const Token& next() const { return this[1]; }

  /// Nothing lies between it and the token before.
  [[nodiscard]] bool glued() const { return previous().end() == begin; }
  [[nodiscard]] bool is_word(std::string_view word) const { return kind == Kind::name && text == word; }
  template <class... Kinds>
  [[nodiscard]] bool is(Kinds... kinds) const {
    return ((kind == kinds) || ...);
  }
};

inline bool is_name(const Token& token) { return token.is(Kind::name, Kind::quoted); }
/// The name of a class, or of a variable in one, may start with a capital.
inline bool is_type_name(const Token& token) { return is_name(token) || token.is(Kind::variable); }
inline bool is_opening(const Token& token) { return token.is(Kind::open_round, Kind::open_square, Kind::open_record); }
inline bool is_closing(const Token& token) {
  return token.is(Kind::close_round, Kind::close_square, Kind::close_record);
}
inline bool is_comparison(const Token& token) {
  return token.is(Kind::equal, Kind::unequal, Kind::less, Kind::at_most, Kind::greater, Kind::at_least, Kind::at);
}

/// A term by itself.
inline bool is_leaf(const Token& token) {
  return is_name(token) || token.is(Kind::variable, Kind::number, Kind::string, Kind::parameter, Kind::blank,
                                    Kind::otherwise, Kind::self, Kind::truth);
}
inline bool starts_term(const Token& token) {
  return is_leaf(token) || is_opening(token) || token.is(Kind::negation, Kind::each, Kind::minus, Kind::tilde);
}
inline bool ends_term(const Token& token) { return is_leaf(token) || is_closing(token); }

inline bool is_applied(const Token& token) { return token.next().is(Kind::open_round) && token.next().glued(); }

/// An atom or the name of a compound. A capitalised word is one only if its bracket follows at once.
inline bool is_functor(const Token& token) {
  return is_name(token) || (token.is(Kind::variable) && !token.text.starts_with('_') && is_applied(token));
}

/// A word that no term could go on from, so it is a keyword: the `action` of `action pay`, not that of `action(x)`.
inline bool introduces(const Token& token) {
  return token.is(Kind::name) && (is_leaf(token.next()) || token.next().is(Kind::negation, Kind::each, Kind::colon));
}

inline bool marks_common(const Token& token) {
  return token.is_word("common") && (is_leaf(token.next()) || token.next().is(Kind::tilde));
}

}  // namespace tropism::syntax
