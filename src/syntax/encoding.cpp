#include "syntax/encoding.hpp"

#include <fmt/core.h>

#include <limits>

#include "syntax/unicode.hpp"

namespace tropism::syntax {
namespace {

bool looks_like_utf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return true;
  // With no byte order mark, every other byte of ASCII text is zero.
  const auto zero = [&](std::size_t at) { return text[at] == '\0'; };
  return text.size() >= 4 && zero(0) == zero(2) && zero(1) == zero(3) && zero(0) != zero(1);
}

}  // namespace

std::optional<Diagnostic> check_encoding(std::string_view text, std::uint32_t file) {
  if (text.size() >= std::numeric_limits<std::uint32_t>::max()) {
    return Diagnostic{{file, 0, 0}, "this file is 4 GiB or larger", "split it, and join the parts with `import`"};
  }
  if (looks_like_utf16(text)) return Diagnostic{{file, 0, 0}, "this file is UTF-16, not UTF-8", "save it as UTF-8"};

  for (std::uint32_t at = 0; at < text.size();) {
    const auto character = first_character(text.substr(at));
    if (!character.valid) {
      return Diagnostic{{file, at, at + 1},
                        fmt::format("invalid UTF-8: byte 0x{:02X}", static_cast<unsigned char>(text[at])),
                        "save the file as UTF-8; it may be in Latin-1 or Windows-1252 now"};
    }
    if (character.code == 0) {
      return Diagnostic{{file, at, at + 1},
                        "a NUL byte: this is not a text file",
                        "give a source file saved as UTF-8; inside quotes, a NUL is written `\\u{0}`"};
    }
    at += static_cast<std::uint32_t>(character.length);
  }
  return std::nullopt;
}

}  // namespace tropism::syntax
