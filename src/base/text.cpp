#include "base/text.hpp"
#include "base/unicode.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace tropism {
namespace {

/// Calls `visit` with each character and its bytes.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const syntax::Character character = syntax::first_character(text);
    visit(character, text.substr(0, character.length));
    text.remove_prefix(character.length);
  }
}

/// A control character other than a tab, or one that changes the direction of writing.
bool can_steer(char32_t code) {
  return (code < ' ' && code != '\t') || (code >= 0x7F && code <= 0x9F) || (code >= 0x202A && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::size_t display_width(std::string_view text) {
  if (is_printable_ascii(text)) return text.size();
  std::size_t width = 0;
  for_each_character(text, [&](syntax::Character character, std::string_view /*bytes*/) {
    width += character.valid ? syntax::display_width(character.code) : 1;
  });
  return width;
}

void append_safe(std::string& out, std::string_view text) {
  if (is_printable_ascii(text)) {
    out += text;
    return;
  }
  for_each_character(text, [&](syntax::Character character, std::string_view bytes) {
    if (!character.valid) {
      out += "\uFFFD";
    } else if (character.code == '\n') {
      out += "\\n";
    } else if (can_steer(character.code)) {
      out += fmt::format("\\u{{{:x}}}", std::uint32_t{character.code});
    } else {
      out += bytes;
    }
  });
}

std::string safe(std::string_view text) {
  std::string out;
  append_safe(out, text);
  return out;
}

std::string safe_lines(std::string_view text) {
  std::string out;
  for (std::size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
    end = std::min(text.find('\n'), text.size());
    append_safe(out, text.substr(0, end));
    out += '\n';
  }
  return out;
}

void append_padded(std::string& out, std::string_view text, std::size_t width) {
  append_safe(out, text);
  out.append(width - std::min(width, display_width(text)), ' ');
}

std::string clipped(std::string text, std::size_t most) {
  if (text.size() <= most) return text;
  while (most > 0 && syntax::is_continuation(text[most])) --most;
  text.resize(most);
  return text += "…";
}

std::string duration_text(std::int64_t milliseconds) {
  constexpr std::array<std::pair<std::int64_t, const char*>, 4> units{
      {{86'400'000, "d"}, {3'600'000, "h"}, {60'000, "m"}, {1000, "s"}}};
  if (milliseconds == 0) return "0s";
  for (const auto& [size, unit] : units) {
    if (milliseconds % size == 0) return std::to_string(milliseconds / size) + unit;
  }
  if (milliseconds < 1000) return std::to_string(milliseconds) + "ms";
  std::string text = fmt::format("{}.{:03}", milliseconds / 1000, milliseconds % 1000);
  return text.erase(text.find_last_not_of('0') + 1) + 's';
}

std::string counted(std::uint64_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string shell_word(std::string_view word) {
  if (word.find_first_of(" \t\n'\"\\$`!*?[](){}<>|&;#~") == std::string_view::npos) return safe(word);
  std::string quoted = "'";
  for (const char character : word) quoted += character == '\'' ? std::string("'\\''") : std::string(1, character);
  return safe(quoted + '\'');
}

}  // namespace tropism
