// Deadlines. A timer is cancelled by destroying it, so one that is not wanted costs nothing later.
#pragma once

#include <map>
#include <memory>

#include "mind/facts.hpp"

namespace tropism {

struct Agent;
struct Conversation;
struct Intention;
struct Timer;

using Deadlines = std::map<std::int64_t, List<Timer, Timer>, std::less<>,
                           pool::Allocator<std::pair<const std::int64_t, List<Timer, Timer>>>>;

struct Timer : Hook<Timer>, Pooled {
  Timer(Deadlines& its_deadlines, std::int64_t its_deadline, std::uint64_t its_serial, Agent& its_agent)
      : deadlines(its_deadlines), deadline(its_deadline), serial(its_serial), agent(its_agent) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() {
    if (!is_linked()) return;
    unlink();
    if (place->second.empty()) deadlines.erase(place);
  }

  /// Timers with one deadline fire in the order in which they were started.
  void start() {
    place = deadlines.try_emplace(deadlines.end(), deadline);
    place->second.push_back(*this);
  }

  Deadlines& deadlines;
  Deadlines::iterator place;
  std::int64_t deadline;
  std::uint64_t serial;
  Agent& agent;
  /// It belongs to a thread, or else to a wait.
  Conversation* conversation = nullptr;
  std::uint32_t thread = 0;
  Intention* wait = nullptr;
};

struct Clock {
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
