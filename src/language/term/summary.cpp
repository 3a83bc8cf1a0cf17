#include "language/term/summary.hpp"

#include "base/errors.hpp"
#include "language/term/maths.hpp"

namespace tropism {
namespace {

/// No text can spell it.
constexpr std::string_view summary_name = "\xFF...";
constexpr std::uint32_t summary_arity = 5;
constexpr std::uint64_t digest_prime = (std::uint64_t{1} << 61U) - 1;
constexpr std::uint64_t digest_base = 0x0A3B195354A39B71;

std::uint64_t times_plus(std::uint64_t left, std::uint64_t right, std::uint64_t more) {
  __extension__ using Wide = unsigned __int128;
  const Wide whole = (Wide{left} * right) + more;
  const std::uint64_t folded =
      static_cast<std::uint64_t>(whole & digest_prime) + static_cast<std::uint64_t>(whole >> 61U);
  return folded % digest_prime;
}

}  // namespace

Measures Measures::of(Term element) {
  return {1, mix(digest_base, element.hash()) % digest_prime, digest_base, element, element};
}

void Measures::append(const Measures& next) {
  if (length == 0 || compare(next.least, least) < 0) least = next.least;
  if (length == 0 || compare(next.greatest, greatest) > 0) greatest = next.greatest;
  length += next.length;
  digest = times_plus(digest, next.shift, next.digest);
  shift = times_plus(shift, next.shift, 0);
}

Term Measures::summary(Terms& terms, Term sum) const {
  return terms.wrap(terms.symbol(summary_name, summary_arity),
                    {terms.integer(static_cast<std::int64_t>(digest)), Term::small(length), least, greatest,
                     sum ? sum : terms.nil()});
}

Term summary_of(Terms& terms, std::span<const Term> elements, bool wants_sum) {
  if (std::ssize(elements) <= longest_whole_list) return terms.list(elements);
  Measures measures;
  for (const Term element : elements) measures.append(Measures::of(element));
  try {
    return measures.summary(terms, wants_sum ? sum_of(terms, elements) : Term{});
  } catch (const RuleError&) {
    return terms.list(elements);
  }
}

bool is_summary(Term term) { return term.arity() == summary_arity && term.functor()->name() == summary_name; }

}  // namespace tropism
