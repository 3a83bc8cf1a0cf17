// Work done in a process of its own.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "base/descriptor.hpp"

namespace tropism::cli {

struct ChildResult {
  std::string output;
  int status = 0;
  /// What killed it, or 0.
  int signal = 0;
};

/// It outlives neither this object nor this process.
class Worker {
 public:
  /// Forks, so there must be no other thread. `work` returns the exit status.
  explicit Worker(const std::function<int()>& work);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Its standard output, to poll.
  [[nodiscard]] int descriptor() const { return output_.get(); }
  /// Waits for more of that, and gathers it. False at its end.
  bool gather();
  /// Gathers the rest, and waits for the process to end.
  ChildResult finish();

 private:
  pid_t id_ = 0;
  Descriptor output_;
  ChildResult result_;
};

inline ChildResult run_child(const std::function<int()>& work) { return Worker(work).finish(); }

}  // namespace tropism::cli
