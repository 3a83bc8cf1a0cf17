#include "store/confined.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <future>
#include <stdexcept>

#include "support/paths.hpp"
#include "support/spawning.hpp"

namespace tropism::test {
namespace {

constexpr int not_started = 127;

std::string read_and_close(int descriptor, std::size_t most) {
  std::string text;
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; text.size() < most && (size = read(descriptor, buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), static_cast<std::size_t>(size));
  close(descriptor);
  return text;
}

}  // namespace

Outcome run_confined(const Arguments& arguments, const std::filesystem::path& folder,
                     const std::function<bool()>& prepare, std::size_t most_read) {
  Arguments words = joined({binary().string()}, arguments);
  const std::vector<char*> argv = pointers_to(words);

  std::array<int, 2> out{};
  std::array<int, 2> err{};
  if (pipe2(out.data(), O_CLOEXEC) != 0 || pipe2(err.data(), O_CLOEXEC) != 0) throw std::runtime_error("no pipe");
  const pid_t child = fork();
  if (child == 0) {
    // Opened first, since another user may not be let into the build's folder.
    const int program = open(argv.front(), O_RDONLY | O_CLOEXEC);
    if (dup2(out[1], STDOUT_FILENO) >= 0 && dup2(err[1], STDERR_FILENO) >= 0 && chdir(folder.c_str()) == 0 && prepare())
      fexecve(program, argv.data(), environ);
    _exit(not_started);
  }
  close(out[1]);
  close(err[1]);
  auto diagnostics = std::async(std::launch::async, read_and_close, err[0], std::string::npos);
  Outcome outcome{.out = read_and_close(out[0], most_read), .err = diagnostics.get()};
  int raw = 0;
  if (child < 0 || waitpid(child, &raw, 0) != child) throw std::runtime_error("cannot start tropism");
  outcome.status = shell_status(raw);
  return outcome;
}

Outcome in_read_only_folder(const std::filesystem::path& folder, const Arguments& arguments) {
  namespace fs = std::filesystem;
  constexpr uid_t nobody = 65534;
  fs::permissions(folder / "main.mas", fs::perms{0444});
  fs::permissions(folder, fs::perms{0555});
  Outcome outcome =
      run_confined(arguments, folder, [] { return geteuid() != 0 || (setgid(nobody) == 0 && setuid(nobody) == 0); });
  fs::permissions(folder, fs::perms::owner_all);
  return outcome;
}

}  // namespace tropism::test
