#include "support/process.hpp"

#include <fmt/format.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <chrono>
#include <csignal>
#include <stdexcept>
#include <system_error>
#include <thread>

#include "support/paths.hpp"
#include "support/spawning.hpp"

namespace tropism::test {
namespace {

// Only a guard against a hang: far above what any test needs, even under sanitizers on a busy machine.
constexpr std::chrono::minutes patience{10};
constexpr std::chrono::milliseconds poll_interval{1};

}  // namespace

Arguments joined(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<Event> parse_events(std::string_view lines) {
  std::vector<Event> events;
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(lines.size(), line.size() + 1));
    boost::json::error_code error;
    boost::json::value value = boost::json::parse(line, error);
    if (error || !value.is_object()) throw std::runtime_error("not a JSON object: " + std::string(line));
    events.push_back(std::move(value.get_object()));
  }
  return events;
}

std::string field(const Event& event, std::string_view name) {
  const boost::json::value* value = event.if_contains(name);
  if (value == nullptr) return {};
  if (value->is_double()) return fmt::to_string(value->get_double());
  return value->is_string() ? std::string(value->get_string()) : boost::json::serialize(*value);
}

std::vector<Event> Outcome::events(std::string_view kind) const {
  std::vector<Event> all = parse_events(out);
  if (!kind.empty()) std::erase_if(all, [&](const Event& event) { return field(event, "event") != kind; });
  return all;
}

Process::Process(const Arguments& arguments, const std::filesystem::path& folder)
    : Process(binary(), arguments, folder) {}

Process::Process(const std::filesystem::path& program, const Arguments& arguments, const std::filesystem::path& folder,
                 Arguments variables) {
  Arguments words = joined({program.string()}, arguments);
  for (char** each = environ; *each != nullptr; ++each) variables.emplace_back(*each);

  captured_.write("out", "");
  captured_.write("err", "");
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (captured_.path() / "out").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (captured_.path() / "err").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());

  // A shell starts background jobs with SIGINT ignored, and the child would inherit that.
  sigset_t all{};
  sigfillset(&all);
  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  const int error = posix_spawnp(&id_, program.c_str(), &actions, &attributes, pointers_to(words).data(),
                                 pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + words.front());
}

Process::~Process() {
  if (id_ == 0) return;
  ::kill(id_, SIGKILL);
  ::waitpid(id_, nullptr, 0);
}

std::string Process::out() const { return read_file(captured_.path() / "out"); }

std::string Process::err() const { return read_file(captured_.path() / "err"); }

bool Process::running() {
  int raw = 0;
  if (id_ != 0 && ::waitpid(id_, &raw, WNOHANG) == id_) {
    id_ = 0;
    status_ = shell_status(raw);
  }
  return id_ != 0;
}

void Process::signal(int number) {
  if (running()) ::kill(id_, number);
}

bool Process::wait_until(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (running()) {
    if (condition()) return true;
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("tropism hangs; it said: " + err());
    std::this_thread::sleep_for(poll_interval);
  }
  return condition();
}

Outcome Process::wait() {
  wait_until([] { return false; });
  return {.status = status_, .out = out(), .err = err()};
}

Outcome run_tropism(const Arguments& arguments, const std::filesystem::path& folder) {
  return Process(arguments, folder).wait();
}

Outcome run_source(std::string_view source, const Arguments& options) {
  const TemporaryFolder folder;
  folder.write("main.mas", source);
  return run_tropism(joined({"run", "main.mas", "--no-db", "--format", "jsonl"}, options), folder.path());
}

}  // namespace tropism::test
