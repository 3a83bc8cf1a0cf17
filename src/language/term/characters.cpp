#include "language/term/characters.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace tropism {
namespace {

utf8proc_category_t category(char32_t character) { return utf8proc_category(static_cast<utf8proc_int32_t>(character)); }

}  // namespace

bool starts_atom(char32_t character) {
  const auto kind = category(character);
  return kind == UTF8PROC_CATEGORY_LL || kind == UTF8PROC_CATEGORY_LM || kind == UTF8PROC_CATEGORY_LO;
}

bool starts_variable(char32_t character) {
  const auto kind = category(character);
  return character == '_' || kind == UTF8PROC_CATEGORY_LU || kind == UTF8PROC_CATEGORY_LT;
}

bool continues_name(char32_t character) {
  const auto kind = category(character);
  return starts_atom(character) || starts_variable(character) || kind == UTF8PROC_CATEGORY_ND ||
         kind == UTF8PROC_CATEGORY_MN || kind == UTF8PROC_CATEGORY_MC;
}

bool is_reserved(std::string_view word) {
  constexpr std::array<std::string_view, 7> reserved{"not", "each", "else", "self", "true", "div", "mod"};
  return std::ranges::find(reserved, word) != reserved.end();
}

bool is_plain_name(std::string_view text) {
  if (text.empty() || is_reserved(text)) return false;
  for (std::size_t at = 0; at < text.size();) {
    utf8proc_int32_t character = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                                         static_cast<utf8proc_ssize_t>(text.size() - at), &character);
    if (length <= 0 || !(at == 0 ? starts_atom : continues_name)(static_cast<char32_t>(character))) return false;
    at += static_cast<std::size_t>(length);
  }
  return true;
}

}  // namespace tropism
