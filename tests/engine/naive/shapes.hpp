// Random programs in the shapes that make a search tree wasteful, and with enough beliefs that the engine changes its
// ways.
#pragma once

#include <cstdint>
#include <string>

namespace naive {

/// With `is_opaque`, each trigger's condition is hidden in a knowledge rule, so that it cannot be taken apart.
std::string program_with_joins(std::uint64_t seed, int size, int steps, bool is_opaque = false);
/// With `is_opaque`, each tabled call is inside a `findall`, so that its table cannot be kept.
std::string program_with_tables(std::uint64_t seed, bool is_opaque);

}  // namespace naive
