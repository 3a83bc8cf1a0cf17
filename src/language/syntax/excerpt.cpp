#include "language/syntax/excerpt.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/unicode.hpp"

namespace tropism::syntax {
namespace {

// All in characters.
constexpr std::size_t window = 120;
constexpr std::size_t least_after = 30;
constexpr std::size_t longest_citation = 40;

constexpr std::string_view ellipsis = "...";

std::string_view head(std::string_view text, std::size_t characters) {
  std::size_t end = 0;
  for (; end < text.size() && characters > 0; --characters) end += first_character(text.substr(end)).length;
  return text.substr(0, end);
}

std::size_t length(std::string_view text) {
  std::size_t characters = 0;
  for (; !text.empty(); ++characters) text.remove_prefix(first_character(text).length);
  return characters;
}

std::size_t cells(std::string_view text) {
  std::size_t total = 0;
  while (!text.empty()) {
    const auto character = first_character(text);
    total += display_width(character.code);
    text.remove_prefix(character.length);
  }
  return total;
}

}  // namespace

Excerpt excerpt(const Sources& sources, Span span) {
  const auto line = sources.line(span);
  const auto marked = sources.text(span);
  const auto before = line.substr(0, static_cast<std::size_t>(marked.data() - line.data()));
  const auto after = line.substr(before.size());

  const auto leading = length(before);
  const auto kept = std::min(leading, window - length(head(after, least_after)));
  const auto left = before.substr(head(before, leading - kept).size());
  const auto right = head(after, window - kept);

  Excerpt result;
  if (left.size() < before.size()) result.text = ellipsis;
  result.text += printable(left);
  result.offset = cells(result.text);
  result.width = std::max<std::size_t>(1, cells(printable(right.substr(0, marked.size()))));
  result.text += printable(right);
  if (right.size() < after.size()) result.text += ellipsis;
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto character = first_character(text);
    if (character.code == '\t') {
      result += "    ";
    } else {
      append_character(result, is_invisible(character.code) ? U'\uFFFD' : character.code);
    }
    text.remove_prefix(character.length);
  }
  return result;
}

std::string cited(std::string_view text) {
  const auto shown = head(text, longest_citation);
  return fmt::format("`{}{}`", shown, shown.size() < text.size() ? ellipsis : "");
}

}  // namespace tropism::syntax
