#include "language/term/maths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/errors.hpp"
#include "language/term/arithmetic.hpp"
#include "language/term/print.hpp"
#include "language/term/summary.hpp"

namespace tropism {
namespace {

Term number_of(Term term) {
  if (!term.is_number()) wrong_kind("a number", term);
  return term;
}

double real_of(Term term) { return number_of(term).real(); }

[[noreturn]] void cannot_work_out(std::string_view name, Term first, Term second, std::string_view why) {
  throw RuleError(
      fmt::format("cannot work out {}({}{}): {}", name, brief(first), second ? ", " + brief(second) : "", why));
}

Term finite(Terms& terms, double result, std::string_view name, Term first, Term second = {}) {
  if (!std::isfinite(result))
    cannot_work_out(name, first, second, std::isnan(result) ? "it is no real number" : "overflow");
  return terms.real(result);
}

Term absolute(Terms& terms, Term number, Term /*unused*/) {
  return real_of(number) < 0 ? calculate(terms, Sense::minus, number, number) : number;
}

Term logarithm(Terms& terms, Term number, Term /*unused*/) {
  if (real_of(number) <= 0) cannot_work_out("log", number, {}, "the number must be above 0");
  return terms.real(std::log(number.real()));
}

Term rounded(Terms& terms, Term number, double whole) {
  return number.kind() == Kind::integer ? number : terms.real(whole);
}

/// Exact on integers, as `*` is.
Term power(Terms& terms, Term base, Term exponent) {
  if (real_of(exponent) < 0 && base == Term::small(0)) cannot_work_out("pow", base, exponent, "division by zero");
  if (number_of(base).kind() != Kind::integer || exponent.kind() != Kind::integer || exponent.integer() < 0)
    return finite(terms, std::pow(base.real(), exponent.real()), "pow", base, exponent);
  std::int64_t result = 1;
  std::int64_t square = base.integer();
  for (std::int64_t left = exponent.integer(); left > 0; left /= 2) {
    if ((left % 2 == 1 && __builtin_mul_overflow(result, square, &result)) ||
        (left > 1 && __builtin_mul_overflow(square, square, &square)))
      cannot_work_out("pow", base, exponent, "integer overflow");
  }
  return terms.integer(result);
}

bool is_less(Term left, Term right) {
  for (const Term each : {left, right}) {
    if (!is_infinite(each)) number_of(each);
  }
  return in_order(Sense::less, left, right);
}

constexpr auto of_values = std::to_array<Function>({
    {"abs", 1, true, absolute},
    {"sqrt", 1, true, [](Terms& terms, Term x, Term) { return finite(terms, std::sqrt(real_of(x)), "sqrt", x); }},
    {"exp", 1, true, [](Terms& terms, Term x, Term) { return finite(terms, std::exp(real_of(x)), "exp", x); }},
    {"log", 1, true, logarithm},
    {"sin", 1, true, [](Terms& terms, Term x, Term) { return terms.real(std::sin(real_of(x))); }},
    {"cos", 1, true, [](Terms& terms, Term x, Term) { return terms.real(std::cos(real_of(x))); }},
    {"tan", 1, true, [](Terms& terms, Term x, Term) { return terms.real(std::tan(real_of(x))); }},
    {"floor", 1, true, [](Terms& terms, Term x, Term) { return rounded(terms, x, std::floor(real_of(x))); }},
    {"ceiling", 1, true, [](Terms& terms, Term x, Term) { return rounded(terms, x, std::ceil(real_of(x))); }},
    {"round", 1, true, [](Terms& terms, Term x, Term) { return rounded(terms, x, std::round(real_of(x))); }},
    {"pow", 2, true, power},
    {"atan2", 2, true,
     [](Terms& terms, Term y, Term x) {
       const double rise = real_of(y);
       return terms.real(std::atan2(rise, real_of(x)));
     }},
    {"min", 2, true, [](Terms&, Term x, Term y) { return is_less(x, y) ? x : y; }},
    {"max", 2, true, [](Terms&, Term x, Term y) { return is_less(x, y) ? y : x; }},
    {"length", 1, true,
     [](Terms&, Term list, Term) {
       return is_summary(list) ? measure_in(list, Measure::length) : Term::small(std::ssize(elements_of(list)));
     }},
    {"sum", 1, true,
     [](Terms& terms, Term list, Term) {
       return is_summary(list) ? measure_in(list, Measure::sum) : sum_of(terms, elements_of(list));
     }},
});

}  // namespace

std::span<const Function> value_functions() { return of_values; }

const Function* find_value_function(std::string_view name, std::size_t inputs) {
  const auto* const found = std::ranges::find(of_values, name, &Function::name);
  return found != of_values.end() && found->inputs == inputs ? found : nullptr;
}

Term sum_of(Terms& terms, std::span<const Term> numbers) {
  Term total = Term::small(0);
  for (const Term number : numbers) total = calculate(terms, Sense::add, total, number);
  return total;
}

}  // namespace tropism
