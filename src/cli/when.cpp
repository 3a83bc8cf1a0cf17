#include "cli/when.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "outside/console/names.hpp"

namespace tropism::cli {
namespace {

When read_when(const std::string& typed) {
  if (const auto seq = whole_number(typed)) return {When::Kind::message, *seq};
  if (const auto time = duration(typed)) return {When::Kind::time, static_cast<std::uint64_t>(*time)};
  constexpr std::string_view prefix = "round:";
  if (const auto round = typed.starts_with(prefix) ? whole_number(typed.substr(prefix.size())) : std::nullopt)
    return {When::Kind::round, *round};
  throw InputError(
      fmt::format("--at {}: give a message's number, a round such as round:12, or a time such as 90s", typed));
}

}  // namespace

When& when_option(Parser& parser) {
  auto& when = parser.value<When>();
  parser.once("--at", "Just after this message, round or time; by default at the end", {"SEQ|round:N|TIME"},
              [&when](const std::string& typed) { when = read_when(typed); });
  return when;
}

std::string when_text(const Archive& archive, When when) {
  if (when.kind == When::Kind::end)
    return archive.progress().stage == Stage::finished ? "at the end" : "where the run stands";
  if (when.kind == When::Kind::time) return "at " + duration_text(static_cast<std::int64_t>(when.value));
  if (when.value == 0) return "at the start";
  return fmt::format("after {} {}", when.kind == When::Kind::round ? "round" : "message", when.value);
}

}  // namespace tropism::cli
