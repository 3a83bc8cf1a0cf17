// A protocol for drawing programs. Whatever its names hold, they stay text.
#pragma once

#include <string>

#include "report/chart.hpp"

namespace tropism {

std::string dot_text(const Chart& chart);
std::string mermaid_text(const Chart& chart);

}  // namespace tropism
