// A child process, with a pipe on each side.
#pragma once

#include <atomic>
#include <chrono>
#include <csignal>
#include <string>
#include <thread>

#include "base/descriptor.hpp"

namespace tropism {

class Child {
 public:
  /// How long it gets to do what it is asked, such as to exit.
  static constexpr auto grace = std::chrono::seconds(2);

  /// The command is a line for `sh`. Throws std::system_error if no process can be started.
  explicit Child(const std::string& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// Ends it, by force if need be.
  ~Child();

  /// To it and to whatever it started.
  void signal(int number) const { kill(-id_, number); }

  [[nodiscard]] bool has_exited() const { return has_exited_; }
  // These are for one that has exited.
  [[nodiscard]] bool succeeded() const { return ending_.si_code == CLD_EXITED && ending_.si_status == 0; }
  /// By a signal that stops a program, or with the status by which a shell says so.
  [[nodiscard]] bool was_stopped() const;
  [[nodiscard]] std::string ending() const;

  /// Neither blocks.
  Descriptor to;
  Descriptor from;
  Bell exited;

 private:
  pid_t id_ = 0;
  siginfo_t ending_{};
  std::atomic<bool> has_exited_ = false;
  std::thread watcher_;
};

}  // namespace tropism
