// A `:reply-by` as its receiver reads it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tropism::wire {

/// In milliseconds since 1970. A date with a sign counts from `now`, and one with no zone is in this machine's, as JADE
/// has it. Nothing if it is no date.
std::optional<std::int64_t> read_deadline(std::string_view text, std::int64_t now);

}  // namespace tropism::wire
