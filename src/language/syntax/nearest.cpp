// Suggestions for misspelt names.
#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>

#include "language/syntax/diagnostics.hpp"

namespace tropism {
namespace {

// The distance takes quadratic time, and nobody types a longer name by hand.
constexpr std::size_t longest_word = 64;

bool alike(char left, char right) {
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
  return lower(left) == lower(right);
}

/// Insertions, deletions, replacements and swaps of neighbours; case is free.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> older(to.size() + 1);
  auto above = older;
  auto row = older;
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (std::size_t i = 1; i <= from.size(); ++i) {
    std::swap(older, above);
    std::swap(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (alike(from[i - 1], to[j - 1]) ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && alike(from[i - 1], to[j - 2]) && alike(from[i - 2], to[j - 1]);
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates) {
  if (word.size() > longest_word) return std::nullopt;
  std::optional<std::string> best;
  auto too_far = ((word.size() + 1) / 3) + 1;
  for (const auto& candidate : candidates) {
    if (candidate == word || candidate.size() >= word.size() + too_far) continue;
    const auto distance = edit_distance(word, candidate);
    if (distance < too_far) {
      too_far = distance;
      best = candidate;
    }
  }
  return best;
}

}  // namespace tropism
