// Names and numbers as users type them. A name becomes what a run prints: `pair(1,2)` is `pair(1, 2)`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tropism {

/// Text that is no term is taken for an atom without its quotes.
std::string agent_label(const std::string& typed);
std::string conversation_name(std::string typed);

std::optional<std::uint64_t> whole_number(const std::string& typed);
/// Of `30s` or `2d`, in milliseconds.
std::optional<std::int64_t> duration(const std::string& typed);

}  // namespace tropism
