// The brackets, words and strings that FIPA messages, SL and KQML are all made of.
//
// They differ in one thing. In a FIPA string the only escape is \", so any other backslash is itself. In KQML a
// backslash escapes whatever follows.
#pragma once

#include "language/compile/program.hpp"
#include "outside/wire/message.hpp"

namespace tropism::wire {

class Malformed : public InputError {
 public:
  Malformed(const std::string& why, std::size_t its_offset, bool is_cut_short)
      : InputError(why), offset(its_offset), cut_short(is_cut_short) {}

  std::size_t offset;
  /// More text might mend it.
  bool cut_short;
};

/// For a fault that has no place of its own within the text.
[[noreturn]] inline void refuse(const std::string& why) { throw Malformed(why, 0, false); }

struct Token {
  enum class Type : std::uint8_t { open, close, word, quoted, counted };

  Type type;
  std::size_t offset;
  /// Of a string, what is inside it, with its escapes.
  std::string_view text;

  [[nodiscard]] bool is_string() const { return type >= Type::quoted; }
  [[nodiscard]] bool is_word(std::string_view word) const {
    return type == Type::word && same_but_for_case(text, word);
  }
};

class Tokens {
 public:
  Tokens(std::string_view text, Syntax its_syntax) : syntax(its_syntax), text_(text) {}

  /// Throws Malformed at the end of the text.
  Token next();
  [[nodiscard]] Token peek() const { return Tokens(*this).next(); }
  bool at_end();
  [[nodiscard]] std::size_t offset() const { return at_; }

  /// A word as it is, and a string without its escapes.
  [[nodiscard]] std::string value(const Token& token) const;
  /// Reads the rest of the word or list that this token begins, and gives all of it as it was written.
  std::string_view expression(const Token& first);
  /// If strings are unescaped, a word goes on to the end of its line.
  Token with_rest_of_line(Token token);
  [[noreturn]] void fail(const Token& token, const std::string& why) const;

  Syntax syntax;
  /// JADE does not guard a backslash at the end of a string. With this, its layout shows where such a string ends.
  bool trusts_layout = false;
  /// PADE quotes and escapes nothing inside a value, and gives each parameter a line.
  bool is_unescaped = false;
  /// Whether lines have been seen to end in CRLF between tokens.
  bool has_crlf = false;

 private:
  Token quoted();
  Token unescaped();
  std::optional<Token> counted();
  [[nodiscard]] bool ends_parameter(std::size_t offset) const;

  std::string_view text_;
  std::size_t at_ = 0;
};

/// Whether the text is exactly one word or one list, with no carriage return between its parts that a reader would
/// drop.
bool is_one_expression(std::string_view text, Syntax syntax);
void append_string(std::string& out, std::string_view text, Syntax syntax);

}  // namespace tropism::wire
