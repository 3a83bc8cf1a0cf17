#include "outside/wire/deadline.hpp"

#include <ctime>
#include <string>

#include "outside/wire/dates.hpp"

namespace tropism::wire {
namespace {

/// Of `YYYYMMDDTHHMMSSmmm`, with years of 365 days and months of 30.
std::int64_t duration_of(std::string_view token) {
  const auto part = [&](std::size_t from, std::size_t digits) {
    return std::stoll(std::string(token.substr(from, digits)));
  };
  const std::int64_t days = (part(0, 4) * 365) + (part(4, 2) * 30) + part(6, 2);
  const std::int64_t minutes = (((days * 24) + part(9, 2)) * 60) + part(11, 2);
  return (minutes * 60'000) + part(13, 5);
}

std::int64_t from_local_time(std::int64_t milliseconds) {
  const std::time_t seconds = milliseconds / 1000;
  std::tm fields{};
  gmtime_r(&seconds, &fields);
  fields.tm_isdst = -1;
  return milliseconds + ((std::mktime(&fields) - seconds) * 1000);
}

}  // namespace

std::optional<std::int64_t> read_deadline(std::string_view text, std::int64_t now) {
  if (is_date_token(text) && (text.front() == '+' || text.front() == '-')) {
    const std::int64_t ahead = duration_of(text.substr(1)) * (text.front() == '+' ? 1 : -1);
    std::int64_t due = 0;
    return __builtin_add_overflow(now, ahead, &due) ? std::nullopt : std::optional(due);
  }
  const std::optional<Date> date = read_date(text);
  if (!date) return std::nullopt;
  return date->has_zone ? date->milliseconds : from_local_time(date->milliseconds);
}

}  // namespace tropism::wire
