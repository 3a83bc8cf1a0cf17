#pragma once

#include <string>

namespace tropism::cli {

/// Lays a graph out with the `dot` that is on the PATH. Throws InputError if there is none.
std::string svg_of(const std::string& dot);

}  // namespace tropism::cli
