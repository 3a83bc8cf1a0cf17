#include "outside/http/query.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace tropism {
namespace {

[[noreturn]] void refuse(HttpQuery::Names names, std::string_view wanted) {
  throw HttpRefusal(400, "malformed", fmt::format("the parameter \"{}\" must be {}", *names.begin(), wanted));
}

/// Gives what follows the number.
std::optional<std::string_view> read_number(std::string_view text, auto& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{}) return std::nullopt;
  return text.substr(static_cast<std::size_t>(end - text.data()));
}

}  // namespace

std::optional<std::string> HttpQuery::text(Names names) {
  known_.push_back(*names.begin());
  std::optional<std::string> value;
  for (const std::string_view name : names) {
    const auto found = unread_.find(name);
    if (found == unread_.end()) continue;
    if (value) refuse(names, "given once");
    value = std::move(unread_.extract(found).mapped());
  }
  return value;
}

std::optional<std::uint64_t> HttpQuery::number(Names names) {
  const auto given = text(names);
  if (!given) return std::nullopt;
  std::int64_t value = 0;
  if (read_number(*given, value) != "" || value < 0) refuse(names, "a whole number, 0 or more");
  return value;
}

std::optional<std::chrono::milliseconds> HttpQuery::duration(Names names) {
  const auto given = text(names);
  if (!given) return std::nullopt;
  double value = 0;
  const auto unit = read_number(*given, value);
  if ((unit != "" && unit != "s" && unit != "ms") || !(value >= 0)) refuse(names, "a time, such as 30, 0.5 or 200ms");
  return std::chrono::milliseconds(static_cast<std::int64_t>(std::min(unit == "ms" ? value : value * 1000, 1e12)));
}

bool HttpQuery::flag(Names names) {
  const std::string given = text(names).value_or("false");
  if (given.empty() || given == "true" || given == "1") return true;
  if (given != "false" && given != "0") refuse(names, "true or false");
  return false;
}

void HttpQuery::finish() const {
  if (unread_.empty()) return;
  throw HttpRefusal(
      400, "malformed",
      fmt::format("there is no parameter \"{}\" here, only {}", unread_.begin()->first, fmt::join(known_, ", ")));
}

}  // namespace tropism
