// Rows of a CSV file that give other facts than their author is likely to expect.
#include <boost/unordered/unordered_flat_set.hpp>

#include "language/term/print.hpp"
#include "tools/check/checks.hpp"

namespace tropism::check {
namespace {

Span row_of(const ImportedFacts& imported, std::vector<Term>::const_iterator fact) {
  return imported.rows[static_cast<std::size_t>(fact - imported.facts.begin())];
}

/// Beliefs are a set, so a sum over equal rows comes out too low.
void check_repeats(Review& review, const ImportedFacts& imported) {
  boost::unordered_flat_set<std::uint64_t> seen;
  const auto repeat = std::ranges::find_if(imported.facts, [&](Term fact) { return !seen.insert(fact.hash()).second; });
  if (repeat == imported.facts.end()) return;
  review.warnings.warning("repeated-row", row_of(imported, repeat),
                          fmt::format("this row repeats an earlier one, so `{}` is believed only once", brief(*repeat)),
                          "if each is to count, add a column that tells them apart, such as the row's number");
}

/// An empty cell is a gap, and one such as `007` a code.
void check_numbers(Review& review, const ImportedFacts& imported, std::uint32_t column) {
  const auto numbers = std::ranges::count_if(imported.facts, [&](Term fact) { return fact.arg(column).is_number(); });
  const auto text = std::ranges::find_if(imported.facts, [&](Term fact) {
    const Term cell = fact.arg(column);
    return !cell.is_number() && !cell.text().empty() && !cell.text().starts_with('0');
  });
  if (text == imported.facts.end() || 2 * numbers <= std::ssize(imported.facts)) return;
  review.warnings.warning(
      "text-among-numbers", row_of(imported, text),
      fmt::format("{} is an atom, though most of column {} is numbers", brief(text->arg(column)), column + 1),
      "write a number as 1234.5, with no unit or mark for thousands, and keep one row of headings");
}

}  // namespace

void check_imported_rows(Review& review) {
  for (const auto& [names, imported] : review.program.imports) {
    check_repeats(review, imported);
    for (std::uint32_t column = 0; column < imported.predicate->arity && !review.warnings.full(); ++column)
      check_numbers(review, imported, column);
  }
}

}  // namespace tropism::check
