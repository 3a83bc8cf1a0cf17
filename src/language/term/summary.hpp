// A long list that a rule only measures can be stood in for by its measures, which can be kept up as it changes.
#pragma once

#include <cstdint>
#include <span>

#include "language/term/terms.hpp"

namespace tropism {

/// The arguments of a summary. Its digest tells it from that of any other list.
enum class Measure : std::uint8_t { digest, length, least, greatest, sum };

/// A list no longer than this stays as it is.
constexpr std::int64_t longest_whole_list = 32;

/// Of a stretch of a list.
struct Measures {
  static Measures of(Term element);
  /// Of this stretch and then that one.
  void append(const Measures& next);
  /// `sum` is the list's, if that is wanted.
  [[nodiscard]] Term summary(Terms& terms, Term sum) const;

  std::int64_t length = 0;
  /// A polynomial hash, and the power by which it shifts what comes before.
  std::uint64_t digest = 0;
  std::uint64_t shift = 1;
  Term least;
  Term greatest;
};

/// The list itself if it is short, or if its sum is wanted and it has none.
Term summary_of(Terms& terms, std::span<const Term> elements, bool wants_sum);
bool is_summary(Term term);
inline Term measure_in(Term summary, Measure measure) { return summary.arg(static_cast<std::size_t>(measure)); }

}  // namespace tropism
