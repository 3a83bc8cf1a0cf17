// The closing summary: what happened, and what is left hanging.
#pragma once

#include <string>

#include "host/run.hpp"

namespace tropism {

/// As `3 messages, 1 violation`.
std::string tally_text(const Tally& tally);

std::string summary(Run& run, Stop stop);

}  // namespace tropism
