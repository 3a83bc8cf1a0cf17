// Names, quoted atoms and strings.
#include <fmt/core.h>

#include <charconv>
#include <utility>

#include "base/unicode.hpp"
#include "language/syntax/excerpt.hpp"
#include "language/syntax/literals.hpp"
#include "language/syntax/mistake.hpp"

namespace tropism::syntax {
namespace {

Span span_of(const Token& token, std::string_view part) {
  const auto begin = token.begin + static_cast<std::uint32_t>(part.data() - token.text.data());
  return {.file = token.file, .begin = begin, .end = begin + static_cast<std::uint32_t>(part.size())};
}

/// `rest` starts with `\u`. Returns the length of the escape.
std::size_t append_code_point(std::string& text, const Token& token, std::string_view rest) {
  if (rest.starts_with("\\u{")) {
    std::uint32_t code = 0;
    const auto [end, error] = std::from_chars(rest.data() + 3, rest.data() + rest.size(), code, 16);
    const auto length = static_cast<std::size_t>(end - rest.data());
    const bool is_character = code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
    if (error == std::errc{} && rest.substr(length).starts_with('}') && is_character) {
      append_character(text, code);
      return length + 1;
    }
  }
  throw Mistake(span_of(token, rest.substr(0, 2)), "this `\\u` escape names no character",
                "write its code point in hexadecimal and in braces, as in `\\u{1F600}`");
}

/// `rest` starts with a backslash, which the lexer never leaves last. Returns the length of the escape.
std::size_t append_escape(std::string& text, const Token& token, std::string_view rest) {
  if (rest[1] == 'u') return append_code_point(text, token, rest);
  constexpr std::string_view written = "\\'\"ntr";
  constexpr std::string_view meant = "\\'\"\n\t\r";
  const auto which = written.find(rest[1]);
  if (which == std::string_view::npos) {
    const auto escape = rest.substr(0, 1 + first_character(rest.substr(1)).length);
    throw Mistake(span_of(token, escape), "unknown escape " + cited(escape),
                  R"(write `\\` for a backslash; the other escapes are \' \" \n \t \r and \u{hex})");
  }
  text += meant[which];
  return 2;
}

std::string unquoted(const Token& token) {
  auto rest = token.text.substr(1, token.text.size() - 2);
  std::string text;
  for (auto at = rest.find('\\'); at != std::string_view::npos; at = rest.find('\\')) {
    text += rest.substr(0, at);
    rest.remove_prefix(at);
    rest.remove_prefix(append_escape(text, token, rest));
  }
  text += rest;
  return text;
}

std::string name(const Token& token, std::string_view text) {
  if (auto result = normalised(text)) return std::move(*result);
  throw Mistake(token.span(), fmt::format("this name has more than {} combining marks in a row", max_combining_marks),
                "put such text in a string");
}

}  // namespace

std::string text_value(const Token& token) {
  if (token.is(Kind::string)) return unquoted(token);
  if (token.is(Kind::quoted)) return name(token, unquoted(token));
  return name(token, token.text.substr(token.is(Kind::parameter, Kind::blank) ? 1 : 0));
}

}  // namespace tropism::syntax
