// Integers, reals and durations.
#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <optional>
#include <ranges>

#include "language/syntax/excerpt.hpp"
#include "language/syntax/literals.hpp"
#include "language/syntax/mistake.hpp"

namespace tropism::syntax {
namespace {

struct Unit {
  std::string_view name;
  std::int64_t milliseconds;
};

constexpr auto units =
    std::to_array<Unit>({{"ms", 1}, {"s", 1'000}, {"m", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}});

template <class Number>
std::optional<Number> read(std::string_view text) {
  Number value{};
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) return std::nullopt;
  return value;
}

std::int64_t integer(const Token& token, std::string_view digits, bool negative) {
  constexpr std::uint64_t greatest = std::numeric_limits<std::int64_t>::max();
  const auto magnitude = read<std::uint64_t>(digits);
  if (!magnitude || *magnitude > greatest + (negative ? 1 : 0)) {
    throw Mistake(token.span(), cited(token.text) + " is too large for a 64-bit integer",
                  "integers run from -9223372036854775808 to 9223372036854775807; a real such as `1e19` may be larger");
  }
  return static_cast<std::int64_t>(negative ? 0 - *magnitude : *magnitude);
}

double real(const Token& token, bool negative) {
  const auto value = read<double>(token.text);
  if (!value) {
    throw Mistake(token.span(), cited(token.text) + " is too large or too small for a real",
                  "the size of a real other than 0 runs from 5e-324 to 1.7976931348623157e308");
  }
  return negative ? -*value : *value;
}

/// digits × 10^exponent. Durations are worked out in decimal, because in binary 1.1 × 3,600,000 is not whole.
struct Decimal {
  std::string digits;
  std::int64_t exponent = 0;
};

Decimal decimal(std::string_view text) {
  Decimal result;
  if (const auto mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    const auto power = text.substr(mark + (text[mark + 1] == '+' ? 2 : 1));
    using Limits = std::numeric_limits<std::int32_t>;
    result.exponent = read<std::int32_t>(power).value_or(power.starts_with('-') ? Limits::min() : Limits::max());
    text = text.substr(0, mark);
  }
  result.digits = text;
  if (const auto dot = text.find('.'); dot != std::string_view::npos) {
    result.digits.erase(dot, 1);
    result.exponent -= std::ssize(text.substr(dot + 1));
  }
  return result;
}

void multiply(std::string& digits, std::int64_t factor) {
  std::int64_t carry = 0;
  for (auto& digit : std::views::reverse(digits)) {
    carry += (digit - '0') * factor;
    digit = static_cast<char>('0' + (carry % 10));
    carry /= 10;
  }
  digits.insert(0, std::to_string(carry));
}

std::int64_t duration(const Token& token, std::string_view amount, const Unit& unit, bool negative) {
  auto [digits, exponent] = decimal(amount);
  multiply(digits, unit.milliseconds);
  for (; digits.ends_with('0'); ++exponent) digits.pop_back();
  if (digits.empty()) return 0;
  if (exponent < 0) {
    throw Mistake(token.span(), cited(token.text) + " is not a whole number of milliseconds",
                  "the clock counts in milliseconds: round it");
  }
  constexpr std::int64_t enough_to_overflow = 20;
  digits.append(static_cast<std::size_t>(std::min(exponent, enough_to_overflow)), '0');
  return integer(token, digits, negative);
}

}  // namespace

std::variant<std::int64_t, double> number_value(const Token& token, bool negative) {
  const auto text = token.text;
  if (std::ranges::all_of(text, [](char digit) { return digit >= '0' && digit <= '9'; })) {
    return integer(token, text, negative);
  }

  double unused = 0;
  const auto* const amount_end = std::from_chars(text.data(), text.data() + text.size(), unused).ptr;
  const auto amount = text.substr(0, static_cast<std::size_t>(amount_end - text.data()));
  const auto suffix = text.substr(amount.size());
  if (suffix.empty()) return real(token, negative);

  for (const auto& unit : units) {
    if (unit.name == suffix) return duration(token, amount, unit, negative);
  }
  throw Mistake(token.span(), cited(token.text) + " is not a number or a duration",
                "numbers are decimal, as in `1000` or `2.5e3`; a duration has one of the units ms, s, m, h and d; "
                "a name that starts with a digit needs quotes");
}

}  // namespace tropism::syntax
