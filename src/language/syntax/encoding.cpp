#include "language/syntax/encoding.hpp"

#include <fmt/core.h>

#include <limits>

#include "base/unicode.hpp"
#include "language/syntax/text_file.hpp"

namespace tropism::syntax {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view for_bytes = "save the file as UTF-8; it may be in Latin-1 or Windows-1252 now";

/// Its name, or nothing.
std::string_view wide_encoding(std::string_view text) {
  if (text.starts_with("\xFF\xFE\0\0"sv) || text.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return "UTF-16";
  // With no byte order mark, the zeros around ASCII tell.
  std::string zeros;
  for (const char byte : text.substr(0, 4)) zeros += byte == '\0' ? '0' : 'x';
  if (zeros == "x000" || zeros == "000x") return "UTF-32";
  return zeros == "x0x0" || zeros == "0x0x" ? "UTF-16" : "";
}

std::string invalid(char byte) { return fmt::format("invalid UTF-8: byte 0x{:02X}", static_cast<unsigned char>(byte)); }

}  // namespace

std::string in_plain_form(std::string_view text) {
  text = without_byte_order_mark(text);
  std::string plain;
  plain.reserve(text.size());
  for (auto at = text.find('\r'); at != std::string_view::npos; at = text.find('\r')) {
    plain += text.substr(0, at);
    text.remove_prefix(at + 1);
    if (!text.starts_with('\n')) plain += '\n';
  }
  plain += text;
  return plain;
}

std::optional<Diagnostic> check_encoding(std::string_view text, std::uint32_t file) {
  if (text.size() >= std::numeric_limits<std::uint32_t>::max()) {
    return Diagnostic{{file, 0, 0}, "this file is 4 GiB or larger", "split it, and join the parts with `import`"};
  }
  if (const auto wide = wide_encoding(text); !wide.empty())
    return Diagnostic{{file, 0, 0}, fmt::format("this file is {}, not UTF-8", wide), "save it as UTF-8"};

  for (std::uint32_t at = 0; at < text.size();) {
    const auto character = first_character(text.substr(at));
    if (!character.valid) return Diagnostic{{file, at, at + 1}, invalid(text[at]), std::string(for_bytes)};
    if (character.code == 0) {
      return Diagnostic{{file, at, at + 1},
                        "a NUL byte: this is not a text file",
                        "give a source file saved as UTF-8; inside quotes, a NUL is written `\\u{0}`"};
    }
    at += static_cast<std::uint32_t>(character.length);
  }
  return std::nullopt;
}

std::optional<std::string> explain_wide(std::string_view text) {
  const auto wide = wide_encoding(text);
  return wide.empty() ? std::nullopt : std::optional(fmt::format("this is {}; save it as UTF-8", wide));
}

std::optional<std::string> explain_stray(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto [code, length, valid] = first_character(text);
  if (!valid) return fmt::format("{}; {}", invalid(text.front()), for_bytes);
  if (code > 0 && code < 0x80) return std::nullopt;
  if (is_curly_quote(code)) return fmt::format("curly quote `{}`; write straight quotes", text.substr(0, length));
  if (is_dash(code)) return fmt::format("dash `{}`; write plain hyphens", text.substr(0, length));
  if (is_unusual_space(code)) return describe_space(code) + "; retype the spaces there";
  if (is_invisible(code)) return fmt::format("invisible character {}; delete it", code_point(code));
  return std::nullopt;
}

std::optional<std::string> explain_not_plain(std::string_view text) {
  auto why = explain_wide(text);
  for (; !why && !text.empty(); text.remove_prefix(first_character(text).length)) why = explain_stray(text);
  return why;
}

}  // namespace tropism::syntax
