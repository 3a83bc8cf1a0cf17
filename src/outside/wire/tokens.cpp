#include "outside/wire/tokens.hpp"

#include <fmt/core.h>

#include <charconv>

namespace tropism::wire {
namespace {

bool is_space(char character) { return static_cast<unsigned char>(character) <= ' '; }
bool ends_word(char character) { return is_space(character) || character == '(' || character == ')'; }

}  // namespace

bool Tokens::at_end() {
  for (; at_ < text_.size() && is_space(text_[at_]); ++at_) has_crlf = has_crlf || text_[at_] == '\r';
  return at_ == text_.size();
}

Token Tokens::next() {
  if (at_end()) throw Malformed("this ( is never closed", 0, true);
  const std::size_t begin = at_;
  // Lisp's quote, backquote and comma.
  if (syntax == Syntax::kqml && text_.substr(at_ + 1).starts_with('(') &&
      std::string_view("'`,").find(text_[at_]) != std::string_view::npos) {
    ++at_;
  }
  if (text_[at_] == '(' || text_[at_] == ')') {
    const std::string_view bracket = text_.substr(at_++, 1);
    return {bracket == "(" ? Token::Type::open : Token::Type::close, begin, bracket};
  }
  if (text_[at_] == '"') return is_unescaped ? unescaped() : quoted();
  if (const auto token = counted()) return *token;
  while (at_ < text_.size() && !ends_word(text_[at_])) ++at_;
  return {Token::Type::word, begin, text_.substr(begin, at_ - begin)};
}

bool Tokens::ends_parameter(std::size_t offset) const {
  const std::size_t next = text_.find_first_not_of(" \r\n", offset);
  return next != std::string_view::npos && next >= offset + 2 && (text_[next] == ':' || text_[next] == ')');
}

Token Tokens::quoted() {
  const std::size_t begin = at_;
  for (++at_; at_ < text_.size() && text_[at_] != '"'; ++at_) {
    if (text_[at_] != '\\' || at_ + 1 == text_.size()) continue;
    if (syntax == Syntax::kqml || (text_[at_ + 1] == '"' && !(trusts_layout && ends_parameter(at_ + 2)))) ++at_;
  }
  if (at_ == text_.size()) throw Malformed("this string is never closed", begin, true);
  ++at_;
  return {Token::Type::quoted, begin, text_.substr(begin + 1, at_ - begin - 2)};
}

Token Tokens::unescaped() {
  for (std::size_t end = text_.find('"', at_ + 1); end != std::string_view::npos; end = text_.find('"', end + 1)) {
    const std::size_t next = text_.find_first_not_of(" \t\r\n", end + 1);
    if (next == std::string_view::npos || (text_[next] != ':' && text_[next] != ')') ||
        text_.substr(end, next - end).find_first_of("\r\n") == std::string_view::npos)
      continue;
    const std::size_t begin = std::exchange(at_, end + 1);
    return {Token::Type::quoted, begin, text_.substr(begin + 1, end - begin - 1)};
  }
  throw Malformed("this string is never closed", at_, true);
}

Token Tokens::with_rest_of_line(Token token) {
  if (!is_unescaped || token.type != Token::Type::word) return token;
  const std::string_view line = text_.substr(token.offset, text_.find_first_of("\r\n", at_) - token.offset);
  if (line.find_first_of("()") != std::string_view::npos || line.find(" :") != std::string_view::npos) return token;
  token.text = line.substr(0, line.find_last_not_of(" \t") + 1);
  at_ = token.offset + token.text.size();
  return token;
}

std::optional<Token> Tokens::counted() {
  if (text_[at_] != '#') return std::nullopt;
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(text_.data() + at_ + 1, text_.data() + text_.size(), length);
  const auto quote = static_cast<std::size_t>(end - text_.data());
  if (error == std::errc::invalid_argument || !text_.substr(quote).starts_with('"')) return std::nullopt;
  if (error != std::errc{} || length >= text_.size() - quote)
    throw Malformed("this string is shorter than its count says", at_, true);
  return Token{Token::Type::counted, std::exchange(at_, quote + 1 + length), text_.substr(quote + 1, length)};
}

std::string Tokens::value(const Token& token) const {
  if (token.type != Token::Type::quoted || is_unescaped) return std::string(token.text);
  std::string result;
  for (std::size_t at = 0; at < token.text.size(); ++at) {
    if (token.text[at] == '\\' && at + 1 < token.text.size() && (syntax == Syntax::kqml || token.text[at + 1] == '"'))
      ++at;
    result += token.text[at];
  }
  return result;
}

std::string_view Tokens::expression(const Token& first) {
  if (first.type != Token::Type::open) return first.text;
  for (std::size_t depth = 1; depth > 0;) {
    const Token::Type type = next().type;
    if (type == Token::Type::open) ++depth;
    if (type == Token::Type::close) --depth;
  }
  return text_.substr(first.offset, at_ - first.offset);
}

void Tokens::fail(const Token& token, const std::string& why) const {
  throw Malformed(why, token.offset, at_ == text_.size());
}

bool is_one_expression(std::string_view text, Syntax syntax) try {
  Tokens tokens(text, syntax);
  const Token first = tokens.next();
  return (first.type == Token::Type::open || first.type == Token::Type::word) && tokens.expression(first) == text &&
         !tokens.has_crlf;
} catch (const Malformed&) {
  return false;
}

void append_string(std::string& out, std::string_view text, Syntax syntax) {
  if (syntax != Syntax::kqml && text.ends_with('\\')) {
    (out += fmt::format("#{}\"", text.size())) += text;
    return;
  }
  out += '"';
  for (const char character : text) {
    if (character == '"' || (character == '\\' && syntax == Syntax::kqml)) out += '\\';
    out += character;
  }
  out += '"';
}

}  // namespace tropism::wire
