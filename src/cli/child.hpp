// Work done in a process of its own.
#pragma once

#include <functional>
#include <string>

namespace tropism::cli {

struct ChildResult {
  std::string output;
  int status = 0;
  /// What killed it, or 0.
  int signal = 0;
};

/// Forks, so there must be no other thread. Gathers the standard output of `work`, which returns the exit status.
ChildResult run_child(const std::function<int()>& work);

}  // namespace tropism::cli
