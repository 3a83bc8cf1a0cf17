// A protocol for drawing programs. Whatever its names hold, they stay text.
#pragma once

#include <string>

#include "tools/show/chart.hpp"

namespace tropism {

std::string dot_text(const Chart& chart);
std::string mermaid_text(const Chart& chart);

/// Text that Mermaid shows as it is.
std::string mermaid_label(std::string_view text);

}  // namespace tropism
