// Deadlines. A timer is cancelled by destroying it, so one that is not wanted costs nothing later.
#pragma once

#include <memory>
#include <vector>

#include "engine/mind/facts.hpp"

namespace tropism {

struct Agent;
struct Conversation;
struct Intention;
struct Timer;

/// The timers with one deadline, in the order in which they were started.
struct Due : Pooled {
  explicit Due(std::int64_t its_time) : time(its_time) {}

  std::int64_t time;
  List<Timer, Timer> timers;
};

class Deadlines {
 public:
  [[nodiscard]] bool empty() const { return dues_.empty(); }
  Due& earliest();
  Due& at(std::int64_t time);
  void erase(Due& due);

 private:
  [[nodiscard]] Due** find(std::int64_t time) const;

  KeyMap<Due*> dues_;
  /// A heap, earliest first. An erased deadline stays in it until it comes up, or until such are the greater part.
  std::vector<std::int64_t> times_;
};

struct Timer : Hook<Timer>, Pooled {
  Timer(Deadlines& its_deadlines, std::int64_t its_deadline, std::uint64_t its_serial, Agent& its_agent)
      : deadlines(its_deadlines), deadline(its_deadline), serial(its_serial), agent(its_agent) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { stop(); }

  void stop() {
    if (!is_linked()) return;
    unlink();
    if (due->timers.empty()) deadlines.erase(*due);
  }

  void start() {
    due = &deadlines.at(deadline);
    due->timers.push_back(*this);
  }

  Deadlines& deadlines;
  Due* due = nullptr;
  std::int64_t deadline;
  std::uint64_t serial;
  Agent& agent;
  /// It belongs to a thread, or else to a wait.
  Conversation* conversation = nullptr;
  std::uint32_t thread = 0;
  Intention* wait = nullptr;
};

struct Clock {
  /// Time then moves only by inputs, or to a deadline that has really come.
  bool is_real = false;
  std::int64_t now = 0;
  std::uint64_t timers_set = 0;
  Deadlines deadlines;

  /// A deadline past the end of time is the end of time.
  std::unique_ptr<Timer> set(std::int64_t delay, Agent& agent) {
    const std::int64_t deadline = now + std::min(delay, std::numeric_limits<std::int64_t>::max() - now);
    auto timer = std::make_unique<Timer>(deadlines, deadline, ++timers_set, agent);
    timer->start();
    return timer;
  }
};

}  // namespace tropism
