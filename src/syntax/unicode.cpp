#include "syntax/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <new>

namespace tropism::syntax {
namespace {

const utf8proc_uint8_t* bytes(std::string_view text) { return reinterpret_cast<const utf8proc_uint8_t*>(text.data()); }
utf8proc_category_t category(char32_t code) { return utf8proc_category(static_cast<utf8proc_int32_t>(code)); }
bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

bool has_too_many_marks(std::string_view text) {
  for (int run = 0; !text.empty();) {
    const auto character = first_character(text);
    const auto kind = category(character.code);
    run = kind == UTF8PROC_CATEGORY_MN || kind == UTF8PROC_CATEGORY_MC ? run + 1 : 0;
    if (run > max_combining_marks) return true;
    text.remove_prefix(character.length);
  }
  return false;
}

}  // namespace

Character first_character(std::string_view text) {
  if (is_ascii(text.front())) return {.code = static_cast<unsigned char>(text.front())};
  utf8proc_int32_t code = 0;
  const auto length = utf8proc_iterate(bytes(text), std::ssize(text), &code);
  if (length <= 0) return {.code = U'\uFFFD', .valid = false};
  return {.code = static_cast<char32_t>(code), .length = static_cast<std::size_t>(length)};
}

void append_character(std::string& text, char32_t code) {
  std::array<utf8proc_uint8_t, 4> buffer{};
  const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), buffer.data());
  text.append(buffer.begin(), buffer.begin() + length);
}

bool is_invisible(char32_t code) {
  const auto kind = category(code);
  return kind == UTF8PROC_CATEGORY_CC || kind == UTF8PROC_CATEGORY_CF || kind == UTF8PROC_CATEGORY_ZL ||
         kind == UTF8PROC_CATEGORY_ZP;
}

bool is_unusual_space(char32_t code) {
  return code >= 0x80 && (category(code) == UTF8PROC_CATEGORY_ZS || code == U'\u200B' || code == U'\uFEFF');
}

std::size_t display_width(char32_t code) {
  return static_cast<std::size_t>(utf8proc_charwidth(static_cast<utf8proc_int32_t>(code)));
}

std::optional<std::string> normalised(std::string_view text) {
  if (std::ranges::all_of(text, is_ascii)) return std::string(text);
  if (has_too_many_marks(text)) return std::nullopt;
  utf8proc_uint8_t* result = nullptr;
  const auto length = utf8proc_map(bytes(text), std::ssize(text), &result, UTF8PROC_COMPOSE);
  if (length < 0) throw std::bad_alloc();
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(result, &std::free);
  return std::string(result, result + length);
}

}  // namespace tropism::syntax
