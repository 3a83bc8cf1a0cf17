// Beliefs are a set, so equal rows of a CSV file give one fact, and a sum over them comes out too low.
#include <boost/unordered/unordered_flat_set.hpp>

#include "language/term/print.hpp"
#include "tools/check/checks.hpp"

namespace tropism::check {

void check_repeated_rows(Review& review) {
  for (const auto& [names, imported] : review.program.imports) {
    boost::unordered_flat_set<std::uint64_t> seen;
    const auto repeat =
        std::ranges::find_if(imported.facts, [&](Term fact) { return !seen.insert(fact.hash()).second; });
    if (repeat == imported.facts.end()) continue;
    review.warnings.warning(
        "repeated-row", imported.rows[static_cast<std::size_t>(repeat - imported.facts.begin())],
        fmt::format("this row repeats an earlier one, so `{}` is believed only once", brief(*repeat)),
        "if each is to count, add a column that tells them apart, such as the row's number");
  }
}

}  // namespace tropism::check
