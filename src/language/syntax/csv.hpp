// CSV as spreadsheets save it, on libcsv.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "language/syntax/diagnostics.hpp"

namespace tropism {

/// The rows below the header, without the empty ones.
struct Sheet {
  std::size_t width = 0;
  /// Row by row.
  std::vector<std::string> cells;
  /// The first line of each row.
  std::vector<Span> rows;
};

/// Reports the first mistake, and then gives nothing.
std::optional<Sheet> read_csv(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics);

}  // namespace tropism
