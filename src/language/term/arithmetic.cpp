#include "language/term/arithmetic.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <optional>

#include "base/errors.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

[[noreturn, gnu::noinline]] void refuse(const Terms& terms, Sense operation, Term left, Term right,
                                        std::string_view why) {
  throw RuleError(
      fmt::format("cannot work out {} {} {}: {}", brief(left), terms.symbol(operation)->name(), brief(right), why));
}

/// Nothing on overflow. A division must be exact.
std::optional<std::int64_t> on_integers(Sense operation, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  bool overflow = false;
  if (operation == Sense::add) {
    overflow = __builtin_add_overflow(left, right, &result);
  } else if (operation == Sense::subtract) {
    overflow = __builtin_sub_overflow(left, right, &result);
  } else if (operation == Sense::multiply) {
    overflow = __builtin_mul_overflow(left, right, &result);
  } else if (right == -1) {
    overflow = operation != Sense::remainder && __builtin_sub_overflow(0, left, &result);
  } else {
    const std::int64_t rest = left % right;
    const bool rounded_up = rest != 0 && (rest < 0) != (right < 0);
    result = operation == Sense::remainder ? rest + (rounded_up ? right : 0) : (left / right) - (rounded_up ? 1 : 0);
  }
  return overflow ? std::nullopt : std::optional(result);
}

double on_reals(Sense operation, double left, double right) {
  switch (operation) {
    case Sense::add:
      return left + right;
    case Sense::subtract:
      return left - right;
    case Sense::multiply:
      return left * right;
    case Sense::divide:
      return left / right;
    case Sense::quotient:
      return std::floor(left / right);
    default: {
      const double rest = std::fmod(left, right);
      return rest != 0 && (rest < 0) != (right < 0) ? rest + right : rest;
    }
  }
}

Term on_others(const Terms& terms, Sense operation, Term left, Term right) {
  if (operation == Sense::add || operation == Sense::multiply) {
    if (is_infinite(right) && left.is_number()) std::swap(left, right);
    if (is_infinite(left) && is_infinite(right)) return left;
  }
  if (is_infinite(left) && right.is_number()) {
    if (operation <= Sense::subtract || (operation <= Sense::divide && right.real() > 0)) return left;
    // A weight of 0 leaves a penalty out of account.
    if (operation == Sense::multiply && right == Term::small(0)) return right;
  }
  refuse(terms, operation, left, right, "both sides must be numbers");
}

}  // namespace

[[gnu::noinline]] Term calculate(Terms& terms, Sense operation, Term left, Term right) {
  if (operation == Sense::minus) {
    const bool is_least = left.kind() == Kind::integer && left.integer() == std::numeric_limits<std::int64_t>::min();
    if (!left.is_number() || is_least)
      throw RuleError(
          fmt::format("cannot work out -({}): {}", brief(left), is_least ? "integer overflow" : "it is not a number"));
    return calculate(terms, Sense::subtract, Term::small(0), left);
  }
  if (!left.is_number() || !right.is_number()) return on_others(terms, operation, left, right);
  if (operation >= Sense::divide && right == Term::small(0)) refuse(terms, operation, left, right, "division by zero");
  if (left.kind() == Kind::integer && right.kind() == Kind::integer &&
      (operation != Sense::divide || on_integers(Sense::remainder, left.integer(), right.integer()) == 0)) {
    const auto result = on_integers(operation, left.integer(), right.integer());
    if (!result) refuse(terms, operation, left, right, "integer overflow");
    return terms.integer(*result);
  }
  const double result = on_reals(operation, left.real(), right.real());
  if (!std::isfinite(result)) refuse(terms, operation, left, right, "overflow");
  return terms.real(result);
}

int order_of_kin(Term left, Term right) {
  if (left.kind() == right.kind() || (left.is_number() && right.is_number())) return compare(left, right);
  if ((is_infinite(left) && right.is_number()) || (left.is_number() && is_infinite(right))) return compare(left, right);
  throw RuleError(
      fmt::format("cannot compare {} with {}: they are different kinds of term", brief(left), brief(right)));
}

std::int64_t milliseconds(Term delay) {
  if (!delay.is_number()) throw RuleError(fmt::format("a delay must be a number, not {}", brief(delay)));
  if (delay.real() < 0) throw RuleError(fmt::format("a delay cannot be negative, but it is {}", brief(delay)));
  if (delay.kind() == Kind::integer) return delay.integer();
  return delay.real() >= 0x1p63 ? std::numeric_limits<std::int64_t>::max()
                                : static_cast<std::int64_t>(std::ceil(delay.real()));
}

}  // namespace tropism
