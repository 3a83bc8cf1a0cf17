// Many jobs, each in a process of its own, whose results come in order.
#pragma once

#include <cstddef>
#include <functional>

#include "cli/child.hpp"

namespace tropism::cli {

struct Jobs {
  std::size_t count = 0;
  /// How many run at once.
  std::size_t width = 1;
  /// Is called in the job's process, and returns its exit status.
  std::function<int(std::size_t job)> work;
  /// Is called in the order of the jobs, whichever ends first.
  std::function<void(std::size_t job, const ChildResult& result)> take;
  /// Is called often, with the number that have ended.
  std::function<void(std::size_t ended)> progress;
};

/// Returns 0, or the signal that asked it to stop. No process is left then, nor after an exception.
int run_jobs(const Jobs& jobs);

}  // namespace tropism::cli
