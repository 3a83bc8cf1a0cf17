#include "outside/process/child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <system_error>

namespace tropism {
namespace {

std::pair<Descriptor, Descriptor> make_pipe() {
  std::array ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  return {Descriptor(ends[0], ""), Descriptor(ends[1], "")};
}

}  // namespace

Child::Child(const std::string& command) {
  auto [its_input, our_output] = make_pipe();
  auto [our_input, its_output] = make_pipe();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, its_input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, its_output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  // In a group of its own, Ctrl-C stops the run, and does not look like the child's leaving it.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  std::array<std::string, 3> words{"sh", "-c", command};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  const int error = posix_spawn(&id_, "/bin/sh", &actions, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + command);
  to = std::move(our_output);
  from = std::move(our_input);
  for (const int end : {to.get(), from.get()}) fcntl(end, F_SETFL, O_NONBLOCK);  // NOLINT(*-vararg)
  // It is left unreaped, so that its number is still its own when it is sent a signal.
  watcher_ = std::thread([this] {
    while (waitid(P_PID, static_cast<id_t>(id_), &ending_, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
    has_exited_ = true;
    exited.ring();
  });
}

Child::~Child() {
  // Also after it has exited: what it started may live on, and hold our standard error open.
  signal(SIGTERM);
  pollfd bell{.fd = exited.get(), .events = POLLIN, .revents = 0};
  poll(&bell, 1, static_cast<int>(std::chrono::milliseconds(grace).count()));
  if (!has_exited()) signal(SIGKILL);
  watcher_.join();
  waitpid(id_, nullptr, 0);
}

bool Child::was_stopped() const {
  const int number = ending_.si_code == CLD_EXITED ? ending_.si_status - 128 : ending_.si_status;
  return number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGKILL;
}

std::string Child::ending() const {
  return fmt::format("{} {}", ending_.si_code == CLD_EXITED ? "exited with status" : "was killed by signal",
                     ending_.si_status);
}

}  // namespace tropism
