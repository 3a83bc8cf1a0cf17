#include "cli/child.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace tropism::cli {
namespace {

/// An exception must not unwind into the copy of the parent's stack.
[[noreturn]] void become_child(const std::function<int()>& work, const std::array<int, 2>& ends,
                               pid_t parent) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  close(ends[0]);
  if (ends[1] != STDOUT_FILENO) {
    dup2(ends[1], STDOUT_FILENO);
    close(ends[1]);
  }
  _exit(work());
}

}  // namespace

Worker::Worker(const std::function<int()>& work) {
  constexpr const char* failure = "cannot start a process";
  // If this was inherited as ignored, the child's status would be thrown away.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  std::array<int, 2> ends{};
  output_ = Descriptor(pipe(ends.data()) == 0 ? ends[0] : -1, failure);
  const Descriptor childs_end(ends[1], failure);
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), failure);
  if (id_ == 0) become_child(work, ends, parent);
}

Worker::~Worker() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

bool Worker::gather() {
  std::array<char, std::size_t{1} << 16U> chunk{};
  const ssize_t count = read(output_.get(), chunk.data(), chunk.size());
  if (count > 0) result_.output.append(chunk.data(), static_cast<std::size_t>(count));
  return count > 0 || (count < 0 && errno == EINTR);
}

ChildResult Worker::finish() {
  while (gather()) {
  }
  output_.close();
  int status = 0;
  for (const pid_t child = std::exchange(id_, 0); waitpid(child, &status, 0) < 0;) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait for a process");
  }
  if (WIFSIGNALED(status)) result_.signal = WTERMSIG(status);
  result_.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  return std::move(result_);
}

}  // namespace tropism::cli
