// Moments as FIPA writes them, `20300102T030405678Z`, and as ISO 8601 does, `2030-01-02T03:04:05.678Z`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tropism::wire {

struct Date {
  /// Since 1970.
  std::int64_t milliseconds = 0;
  /// If not, it is in the writer's local time, and is counted as if that were UTC.
  bool has_zone = true;
};

/// Takes either form.
std::optional<Date> read_date(std::string_view text);
std::string fipa_date(Date date);
std::string iso_date(Date date);

/// Whether it is one of FIPA's date tokens, which may also be relative or name a zone by a letter.
bool is_date_token(std::string_view text);

}  // namespace tropism::wire
