// Text and numbers as the page of a sweep writes them.
#pragma once

#include <fmt/core.h>

#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <cmath>
#include <string>

#include "base/text.hpp"
#include "tools/sweep/spread.hpp"

namespace tropism::sweep {

inline std::string escaped(std::string_view text) {
  return boost::property_tree::xml_parser::encode_char_entities(safe(text));
}

/// To six digits, but with all those before the point if it is not huge.
inline std::string figure(Real number) {
  const bool is_long = std::abs(number) >= 1e5L && std::abs(number) < 1e15L;
  return is_long ? fmt::format("{:.0f}", number) : fmt::format("{:.6g}", number);
}

}  // namespace tropism::sweep
