#include "support/paths.hpp"

#include <cstdlib>

namespace tropism::test {

std::filesystem::path binary() {
  const char* chosen = std::getenv("TROPISM");
  return std::filesystem::absolute(chosen != nullptr ? chosen : TROPISM_BINARY);
}

std::filesystem::path source_root() { return TROPISM_SOURCE_ROOT; }

}  // namespace tropism::test
