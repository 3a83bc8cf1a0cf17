// The option `--at`.
#pragma once

#include "cli/parser.hpp"
#include "tools/history/moment.hpp"

namespace tropism::cli {

When& when_option(Parser& parser);

/// As `after message 5`.
std::string when_text(const Archive& archive, When when);

}  // namespace tropism::cli
