#include "cli/workers.hpp"

#include <poll.h>

#include <array>
#include <csignal>
#include <map>
#include <vector>

namespace tropism::cli {
namespace {

constexpr std::array stopping_signals{SIGINT, SIGTERM};
volatile std::sig_atomic_t stopping_signal = 0;

void handle_stops(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  // A second one ends the process, in case that is stuck in a write.
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (const int signal : stopping_signals) sigaction(signal, &action, nullptr);
}

class Workers {
 public:
  explicit Workers(const Jobs& jobs) : jobs_(jobs) {}

  void run() {
    while (taken_ < jobs_.count && stopping_signal == 0) {
      start_more();
      gather();
      hand_over();
      jobs_.progress(started_ - running_.size());
    }
  }

 private:
  /// Of results that wait for a slow job before them.
  static constexpr std::size_t most_waiting_bytes = std::size_t{256} << 20U;
  static constexpr int milliseconds_a_look = 200;

  void start_more() {
    for (; started_ < jobs_.count && running_.size() < jobs_.width && waiting_bytes_ < most_waiting_bytes; ++started_) {
      running_.try_emplace(started_, [this] {
        handle_stops(SIG_DFL);
        return jobs_.work(started_);
      });
    }
  }

  void gather() {
    std::vector<pollfd> outputs;
    for (const auto& [job, worker] : running_) outputs.push_back({worker.descriptor(), POLLIN, 0});
    // Ctrl-C ends the workers too, which is no failure of theirs.
    if (poll(outputs.data(), outputs.size(), milliseconds_a_look) <= 0 || stopping_signal != 0) return;
    auto next = running_.begin();
    for (const pollfd& output : outputs) {
      const auto each = next++;
      if (output.revents == 0 || each->second.gather()) continue;
      waiting_bytes_ += (ended_[each->first] = each->second.finish()).output.size();
      running_.erase(each);
    }
  }

  void hand_over() {
    for (; stopping_signal == 0 && ended_.contains(taken_); ++taken_) {
      const auto result = ended_.extract(taken_);
      waiting_bytes_ -= result.mapped().output.size();
      jobs_.take(taken_, result.mapped());
    }
  }

  const Jobs& jobs_;
  std::size_t started_ = 0;
  std::size_t taken_ = 0;
  std::size_t waiting_bytes_ = 0;
  std::map<std::size_t, Worker> running_;
  std::map<std::size_t, ChildResult> ended_;
};

}  // namespace

int run_jobs(const Jobs& jobs) {
  handle_stops([](int signal) { stopping_signal = signal; });
  Workers(jobs).run();
  handle_stops(SIG_DFL);
  return stopping_signal;
}

}  // namespace tropism::cli
