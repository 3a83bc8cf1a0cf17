// The little of UTF-8 that reading and showing source text needs.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tropism::syntax {

struct Character {
  char32_t code = 0;
  std::size_t length = 1;
  bool valid = true;
};

constexpr bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

/// The first character of text that is not empty. A byte that is not UTF-8 is one invalid character.
Character first_character(std::string_view text);
void append_character(std::string& text, char32_t code);

/// A control or formatting character, or a line or paragraph separator.
bool is_invisible(char32_t code);
/// A space of any width, none included, that is not in ASCII.
bool is_unusual_space(char32_t code);
bool is_curly_quote(char32_t code);
/// A dash, hyphen or minus sign that is not in ASCII.
bool is_dash(char32_t code);
/// As `U+00A0`.
std::string code_point(char32_t code);
/// An unusual one, as `no-break space U+00A0`.
std::string describe_space(char32_t code);
/// The ASCII that one character stands for, as `1` for `₁` and `(` for `（`; or nothing.
std::optional<std::string> plain_twin(char32_t code);
/// In cells of a terminal.
std::size_t display_width(char32_t code);

/// Normalising sorts each run of combining marks, in quadratic time. No script needs a third as many.
constexpr int max_combining_marks = 100;
/// Valid UTF-8 in normal form C, or nothing if it has too long a run of combining marks.
std::optional<std::string> normalised(std::string_view text);
/// Of valid UTF-8. The same for texts that differ only in case, or in how an accent is encoded.
std::string caseless(std::string_view text);

}  // namespace tropism::syntax
