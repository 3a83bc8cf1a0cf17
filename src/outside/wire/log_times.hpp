// The times in a log. One that could be read in two ways is refused, unless the user has named its form.
#pragma once

#include <string>

#include "outside/wire/dates.hpp"

namespace tropism::wire {

class TimeFormat {
 public:
  TimeFormat() = default;
  /// As `--time-format` gives it: a unit, a pattern of strptime, or nothing. Throws InputError.
  explicit TimeFormat(std::string_view name);

  /// Throws Malformed.
  [[nodiscard]] Date read(std::string_view text) const;
  /// The first time among the words of a console's line.
  [[nodiscard]] std::optional<Date> find_in(std::string_view words) const;
  /// When a message that was sent then wants its reply, on the same clock. None if the two clocks may differ. Throws
  /// Malformed.
  [[nodiscard]] std::optional<std::int64_t> deadline(std::string_view reply_by, Date sent) const;
  [[nodiscard]] bool is_given() const { return unit_ != 0 || !pattern_.empty(); }

 private:
  /// Takes the date from the front of the text.
  std::optional<Date> take_patterned(std::string_view& text) const;

  /// In milliseconds.
  long double unit_ = 0;
  std::string pattern_;
};

/// Whether the number can be taken for milliseconds: since 1970, or since a start some days ago at most.
constexpr bool is_plainly_milliseconds(std::int64_t number) {
  return number < 900'000'000 || (number >= 100'000'000'000 && number < 10'000'000'000'000);
}

}  // namespace tropism::wire
