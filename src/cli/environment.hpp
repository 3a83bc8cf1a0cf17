// Environment variables. One that is not set is empty.
#pragma once

#include <cstdlib>
#include <string>

namespace tropism::cli {

// NOLINTBEGIN(concurrency-mt-unsafe): variables are only taken before another thread has started
inline std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// For a secret, which children would inherit.
inline std::string take_variable(const char* name) {
  std::string value = variable(name);
  unsetenv(name);
  return value;
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace tropism::cli
