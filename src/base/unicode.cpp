#include "base/unicode.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>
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

std::string mapped(std::string_view text, utf8proc_option_t options) {
  utf8proc_uint8_t* result = nullptr;
  const auto length = utf8proc_map(bytes(text), std::ssize(text), &result, options);
  if (length < 0) throw std::bad_alloc();
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(result, &std::free);
  return {result, result + length};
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

bool is_curly_quote(char32_t code) { return code >= U'‘' && code <= U'‟'; }

bool is_dash(char32_t code) { return code >= 0x80 && (category(code) == UTF8PROC_CATEGORY_PD || code == U'−'); }

std::string code_point(char32_t code) { return fmt::format("U+{:04X}", static_cast<std::uint32_t>(code)); }

std::string describe_space(char32_t code) {
  std::string_view kind = "unusual";
  if (code == U'\u00A0' || code == U'\u202F') kind = "no-break";
  if (code == U'\u200B' || code == U'\uFEFF') kind = "zero-width";
  return fmt::format("{} space {}", kind, code_point(code));
}

std::optional<std::string> plain_twin(char32_t code) {
  if (code < 0x80) return std::nullopt;
  if (is_dash(code)) return "-";
  std::string text;
  append_character(text, code);
  // NOLINTNEXTLINE(*EnumCastOutOfRange): the options are flags
  text = mapped(text, static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_COMPAT));
  return std::ranges::all_of(text, is_ascii) ? std::optional(text) : std::nullopt;
}

std::size_t display_width(char32_t code) {
  return static_cast<std::size_t>(utf8proc_charwidth(static_cast<utf8proc_int32_t>(code)));
}

std::optional<std::string> normalised(std::string_view text) {
  if (std::ranges::all_of(text, is_ascii)) return std::string(text);
  if (has_too_many_marks(text)) return std::nullopt;
  return mapped(text, UTF8PROC_COMPOSE);
}

std::string caseless(std::string_view text) {
  if (has_too_many_marks(text)) return std::string(text);
  // NOLINTNEXTLINE(*EnumCastOutOfRange): the options are flags
  return mapped(text, static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));
}

}  // namespace tropism::syntax
