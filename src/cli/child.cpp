#include "cli/child.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace tropism::cli {
namespace {

/// An exception must not unwind into the copy of the parent's stack.
[[noreturn]] void become_child(const std::function<int()>& work, const std::array<int, 2>& ends) noexcept {
  close(ends[0]);
  if (ends[1] != STDOUT_FILENO) {
    dup2(ends[1], STDOUT_FILENO);
    close(ends[1]);
  }
  _exit(work());
}

}  // namespace

ChildResult run_child(const std::function<int()>& work) {
  // If this was inherited as ignored, the child's status would be thrown away.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) become_child(work, ends);
  close(ends[1]);

  ChildResult result;
  std::array<char, 4096> chunk{};
  for (ssize_t count = 0; (count = read(ends[0], chunk.data(), chunk.size())) != 0;) {
    if (count > 0) result.output.append(chunk.data(), static_cast<std::size_t>(count));
    if (count < 0 && errno != EINTR) break;
  }
  close(ends[0]);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait for a process");
  }
  if (WIFSIGNALED(status)) result.signal = WTERMSIG(status);
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  return result;
}

}  // namespace tropism::cli
