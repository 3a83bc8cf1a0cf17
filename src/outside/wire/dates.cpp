#include "outside/wire/dates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace tropism::wire {
namespace {

namespace chrono = std::chrono;

bool is_digit(char character) { return character >= '0' && character <= '9'; }

class DateReader {
 public:
  explicit DateReader(std::string_view text) : rest_(text) {}

  std::optional<Date> read() {
    const chrono::year year(number(4, ""));
    const chrono::month month(static_cast<unsigned>(number(2, "-/")));
    const chrono::year_month_day day(year, month, chrono::day(static_cast<unsigned>(number(2, "-/"))));
    auto time = chrono::sys_days(day).time_since_epoch() + clock("Tt ");
    time += chrono::seconds(number(2, ":"));
    const chrono::milliseconds local = time + fraction();
    const bool has_zone = !rest_.empty();
    const chrono::milliseconds moment = local - zone();
    return valid_ && day.ok() && rest_.empty() ? std::optional(Date{moment.count(), has_zone}) : std::nullopt;
  }

 private:
  bool skip(std::string_view any) {
    const bool found = !rest_.empty() && any.find(rest_.front()) != std::string_view::npos;
    if (found) rest_.remove_prefix(1);
    return found;
  }

  int number(int digits, std::string_view separators) {
    skip(separators);
    int value = 0;
    for (; digits > 0 && !rest_.empty() && is_digit(rest_.front()); --digits, rest_.remove_prefix(1))
      value = (value * 10) + (rest_.front() - '0');
    valid_ = valid_ && digits == 0;
    return value;
  }

  chrono::seconds clock(std::string_view separators) {
    const chrono::hours hours(number(2, separators));
    const chrono::minutes minutes(number(2, ":"));
    valid_ = valid_ && hours.count() < 24 && minutes.count() < 60;
    return hours + minutes;
  }

  chrono::milliseconds fraction() {
    skip(".,");
    int value = 0;
    for (int weight = 100; !rest_.empty() && is_digit(rest_.front()); weight /= 10) value += weight * number(1, "");
    return chrono::milliseconds(value);
  }

  chrono::seconds zone() {
    if (skip("+")) return clock("");
    if (skip("-")) return -clock("");
    skip("Zz");
    return {};
  }

  std::string_view rest_;
  bool valid_ = true;
};

std::string written(Date date, std::string_view pattern) {
  const chrono::sys_time<chrono::milliseconds> moment{chrono::milliseconds(date.milliseconds)};
  const auto midnight = chrono::floor<chrono::days>(moment);
  const chrono::year_month_day day(midnight);
  const chrono::hh_mm_ss time(moment - midnight);
  return fmt::format(fmt::runtime(pattern), static_cast<int>(day.year()), static_cast<unsigned>(day.month()),
                     static_cast<unsigned>(day.day()), time.hours().count(), time.minutes().count(),
                     time.seconds().count(), time.subseconds().count(), date.has_zone ? "Z" : "");
}

}  // namespace

std::optional<Date> read_date(std::string_view text) { return DateReader(text).read(); }
std::string fipa_date(Date date) { return written(date, "{:04}{:02}{:02}T{:02}{:02}{:02}{:03}{}"); }
std::string iso_date(Date date) { return written(date, "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}{}"); }

bool is_date_token(std::string_view text) {
  if (text.starts_with('+') || text.starts_with('-')) text.remove_prefix(1);
  if (text.size() == 19 && (text.back() | ' ') >= 'a' && (text.back() | ' ') <= 'z') text.remove_suffix(1);
  return text.size() == 18 && text[8] == 'T' && std::ranges::count_if(text, is_digit) == 17;
}

}  // namespace tropism::wire
