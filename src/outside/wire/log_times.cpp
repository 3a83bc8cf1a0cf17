#include "outside/wire/log_times.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <cmath>
#include <ctime>

#include "outside/wire/deadline.hpp"
#include "outside/wire/tokens.hpp"

namespace tropism::wire {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::size_t longest_date = 64;
/// A smaller count of milliseconds is since the log's own start.
constexpr std::int64_t earliest_date = 100'000'000'000;

std::optional<double> number_in(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// The milliseconds of a fraction of a second, for which strptime has no sign. It moves past them.
std::int64_t take_fraction(const char*& at) {
  if ((*at != '.' && *at != ',') || digits.find(at[1]) == std::string_view::npos) return 0;
  std::int64_t milliseconds = 0;
  ++at;
  for (std::int64_t weight = 100; digits.find(*at) != std::string_view::npos; weight /= 10)
    milliseconds += weight * (*at++ - '0');
  return milliseconds;
}

}  // namespace

TimeFormat::TimeFormat(std::string_view name) {
  constexpr auto units =
      std::to_array<std::pair<std::string_view, long double>>({{"s", 1e3L}, {"ms", 1}, {"us", 1e-3L}, {"ns", 1e-6L}});
  for (const auto& [spelling, length] : units) unit_ = name == spelling ? length : unit_;
  if (unit_ != 0 || name.empty()) return;
  if (name.find('%') == std::string_view::npos) {
    throw InputError(
        fmt::format("--time-format takes s, ms, us, ns, or a pattern such as '%d/%m/%Y %H:%M:%S', but not `{}`", name));
  }
  pattern_ = name;
  for (const char* fraction : {".%f", ",%f"}) boost::replace_all(pattern_, fraction, "");
  boost::replace_all(pattern_, "%T", "%H:%M:%S");
}

std::optional<Date> TimeFormat::take_patterned(std::string_view& text) const {
  if (pattern_.empty()) return std::nullopt;
  const std::string copy(text.substr(0, longest_date));
  const std::size_t seconds = pattern_.find("%S");
  const std::size_t cut = seconds == std::string::npos ? pattern_.size() : seconds + 2;
  std::tm fields{};
  fields.tm_year = 70;
  fields.tm_mday = 1;
  const char* at = strptime(copy.c_str(), pattern_.substr(0, cut).c_str(), &fields);
  if (at == nullptr) return std::nullopt;
  const std::int64_t fraction = take_fraction(at);
  const int hour = fields.tm_hour;
  const std::string rest = pattern_.substr(cut);
  at = strptime(at, rest.c_str(), &fields);
  if (at == nullptr) return std::nullopt;
  // One call of strptime does not know of the hour that another has read.
  if (rest.find("%p") != std::string::npos) {
    const std::string whole = lower_case(std::string_view(copy.c_str(), at));
    fields.tm_hour = (hour % 12) + (whole.find("pm") == std::string::npos ? 0 : 12);
  }
  text.remove_prefix(static_cast<std::size_t>(at - copy.c_str()));
  const std::int64_t offset = fields.tm_gmtoff;
  return Date{((timegm(&fields) - offset) * 1000) + fraction, pattern_.find("%z") != std::string::npos};
}

Date TimeFormat::read(std::string_view text) const {
  std::string_view rest = text;
  if (const auto date = take_patterned(rest); date && rest.empty()) return *date;
  const std::optional<double> number = number_in(text);
  if (const auto date = number ? std::nullopt : read_date(text)) return *date;
  const std::string_view shown = text.substr(0, longest_date);
  if (!pattern_.empty()) refuse(fmt::format("the time `{}` does not fit --time-format '{}'", shown, pattern_));
  if (!number) {
    refuse(
        fmt::format("the time `{}` is not in ISO 8601; give its form, as in --time-format '%d/%m/%Y %H:%M:%S'", shown));
  }
  const long double milliseconds = *number * (unit_ == 0 ? 1 : unit_);
  if (!(std::abs(milliseconds) < 0x1p62L)) refuse(fmt::format("the time `{}` is out of range", shown));
  const std::int64_t whole = std::llround(milliseconds);
  if (unit_ == 0 && (!is_plainly_milliseconds(whole) || (whole < earliest_date && std::trunc(*number) != *number)))
    refuse(fmt::format("the time `{}` may not be in milliseconds; give --time-format s, ms, us or ns", shown));
  return {whole};
}

std::optional<Date> TimeFormat::find_in(std::string_view words) const {
  constexpr std::string_view gaps = " \t[]|";
  constexpr std::size_t shortest_date = 18;
  for (std::size_t at = words.find_first_not_of(gaps); at != std::string_view::npos;
       at = words.find_first_not_of(gaps, words.find_first_of(gaps, at))) {
    std::string_view rest = words.substr(at, longest_date);
    if (const auto date = take_patterned(rest)) return date;
    const std::string_view word = rest.substr(0, rest.find_first_of(gaps));
    if (digits.find(word.front()) == std::string_view::npos) continue;
    if (number_in(word)) {
      if (unit_ != 0) return read(word);
      continue;
    }
    // It has one space at most, and may be followed by a colon.
    for (std::string_view date : {rest.substr(0, rest.find_first_of(gaps, word.size() + 1)), word}) {
      if (date.ends_with(':')) date.remove_suffix(1);
      if (const auto found = date.size() >= shortest_date ? read_date(date) : std::nullopt) return found;
    }
  }
  return std::nullopt;
}

std::optional<std::int64_t> TimeFormat::deadline(std::string_view reply_by, Date sent) const {
  if (is_date_token(reply_by)) {
    if (reply_by.front() == '+' || reply_by.front() == '-') return read_deadline(reply_by, sent.milliseconds);
    // Its letter names a zone that FIPA does not define.
    if (!read_date(reply_by)) return std::nullopt;
  }
  const Date due = read(reply_by);
  const bool is_same_clock =
      due.has_zone == sent.has_zone && (due.milliseconds < earliest_date) == (sent.milliseconds < earliest_date);
  return is_same_clock ? std::optional(due.milliseconds) : std::nullopt;
}

}  // namespace tropism::wire
