#include "language/term/format.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <locale>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "language/term/functions.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

struct Formatting {
  std::vector<Term> values;
  std::size_t bytes = 0;
};

/// A term's kind is not enough to choose its formatter: `3.0` is `3`, and must still fit `{:.2f}`.
struct Formatted {
  Term term;
  Formatting* whole;
};

void check_widths(std::string_view spec) {
  std::int64_t number = 0;
  for (const char each : spec) {
    number = each >= '0' && each <= '9' ? (10 * number) + (each - '0') : 0;
    if (number > max_format_width)
      throw fmt::format_error(fmt::format("a width or a precision may be at most {}", max_format_width));
  }
}

std::string under_spec(Term term, const std::string& spec) {
  std::string text;
  if (!term.is_number() || spec.empty()) append_as_text(text, term);
  if (spec.empty()) return text;
  check_widths(spec);
  const auto write = [&](const auto& value) {
    return fmt::vformat(std::locale::classic(), "{:" + spec + "}", fmt::make_format_args(value));
  };
  if (!term.is_number()) return write(text);
  if (spec.back() == 'c') throw fmt::format_error("`c` would give a byte, not text");
  // A dot before the alignment is only the fill.
  const bool has_precision = spec.find('.', spec.find_last_of("<>^") + 1) != std::string::npos;
  const bool wants_real = has_precision || std::string_view("aAeEfFgG").find(spec.back()) != std::string_view::npos;
  return term.kind() == Kind::integer && !wants_real ? write(term.integer()) : write(term.real());
}

}  // namespace
}  // namespace tropism

template <>
struct fmt::formatter<tropism::Formatted> {
  /// The text of the specification around each `{}` within it, and the values that those name.
  std::vector<std::string> pieces{1};
  std::vector<std::size_t> nested;

  auto parse(format_parse_context& context) {
    const char* at = context.begin();
    for (; at != context.end() && *at != '}'; ++at) {
      if (*at != '{') {
        pieces.back() += *at;
        continue;
      }
      const char* digits = at + 1;
      std::size_t place = 0;
      const auto [end, error] = std::from_chars(digits, context.end(), place);
      at = end;
      if (at == context.end() || *at != '}' || error == std::errc::result_out_of_range)
        throw format_error("invalid format string");
      nested.push_back(at == digits ? static_cast<std::size_t>(context.next_arg_id()) : place);
      pieces.emplace_back();
    }
    return at;
  }

  auto format(const tropism::Formatted& value, format_context& context) const {
    const std::vector<tropism::Term>& values = value.whole->values;
    std::string spec = pieces.front();
    for (std::size_t index = 0; index < nested.size(); ++index) {
      if (nested[index] >= values.size()) throw format_error("argument not found");
      const tropism::Term width = values[nested[index]];
      if (width.kind() != tropism::Kind::integer || width.integer() < 0)
        throw format_error("a width or a precision must be an integer from 0 up");
      (spec += std::to_string(width.integer())) += pieces[index + 1];
    }
    const std::string text = tropism::under_spec(value.term, spec);
    tropism::check_text_size(value.whole->bytes += text.size());
    return fmt::format_to(context.out(), "{}", text);
  }
};

namespace tropism {

Term formatted(Terms& terms, Term text, Term values) {
  const std::string_view pattern = text_in(text);
  Formatting whole{elements_of(values)};
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const Term value : whole.values) arguments.push_back(Formatted{value, &whole});
  try {
    return terms.string(fmt::vformat(pattern, arguments));
  } catch (const fmt::format_error& error) {
    throw RuleError(fmt::format("cannot format {} with {}: {}", brief(values), brief(text), error.what()));
  }
}

}  // namespace tropism
