#include "support/text.hpp"

#include <algorithm>

namespace tropism::test {

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    lines.emplace_back(line.substr(0, line.find_last_not_of(" \r") + 1));
  }
  return lines;
}

bool matches(std::string_view pattern, std::string_view text) {
  constexpr std::string_view wildcard = "...";
  bool first = true;
  for (auto end = pattern.find(wildcard); end != std::string_view::npos; end = pattern.find(wildcard)) {
    const auto found = text.find(pattern.substr(0, end));
    if (found == std::string_view::npos || (first && found != 0)) return false;
    text.remove_prefix(found + end);
    pattern.remove_prefix(end + wildcard.size());
    first = false;
  }
  return first ? text == pattern : text.ends_with(pattern);
}

std::string repeat(std::string_view text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace tropism::test
