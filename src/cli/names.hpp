// Names as users type them become names as a run prints them: `pair(1,2)` is `pair(1, 2)`.
#pragma once

#include <string>

namespace tropism::cli {

/// Text that is no term is given back as it is, and will match nothing.
std::string agent_label(const std::string& typed);
std::string conversation_name(std::string typed);

}  // namespace tropism::cli
