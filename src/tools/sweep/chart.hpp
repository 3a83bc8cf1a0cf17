// One quantity against one parameter, as SVG.
#pragma once

#include <string>
#include <vector>

#include "tools/sweep/design.hpp"
#include "tools/sweep/spread.hpp"

namespace tropism::sweep {

struct Line {
  /// The values of the other parameters, if there are any.
  std::string label;
  /// One for each value of the parameter. An empty one leaves a gap.
  std::vector<Spread> points;
};

/// The page's style has a colour for each.
constexpr std::size_t most_lines = 6;

/// Nothing if no line has a point.
std::string chart_of(const std::string& quantity, const Factor& parameter, std::span<const Line> lines);

}  // namespace tropism::sweep
