// Keeps a run from filling the memory or the disk, and ends a round that holds up a stop.
//
// It looks from a thread of its own, so it costs the run nothing and sees into a long round. It only ever stops a run,
// as a signal would, so what it finds never changes what a program does.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/setting.hpp"
#include "engine/mind/halt.hpp"
#include "host/resources.hpp"

namespace tropism {

struct Allowance {
  /// In MB, and 0 is no limit. By default a run may take three quarters of what there is for it.
  std::optional<std::uint64_t> memory{};
  std::optional<std::uint64_t> disk{};
  /// Descriptors that take the run's text. Each may be a file, which can fill a disk as the store can.
  std::vector<int> outputs{};
  /// Hears of growth, on the watchdog's thread.
  std::function<void(std::string_view)> announce{};
};

/// Why a run has to stop.
struct Excess {
  enum class Kind : std::uint8_t { memory, disk };

  Kind kind = Kind::memory;
  std::string what = "this run is out of memory";

  /// The whole message, given the likely cause.
  [[nodiscard]] std::string text(std::string_view cause) const;
};

class Watchdog {
 public:
  /// The path is empty if nothing is stored. A run that `should_end` by itself is announced when it goes on for long.
  Watchdog(Allowance allowance, const std::atomic<bool>* interrupted, std::filesystem::path store = {},
           bool should_end = false);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// Does the work, which throws Halted if it goes on after there is a reason to stop.
  template <class Work>
  auto guard(Work work) {
    const Setting<const std::atomic<bool>*> heeding(halt_flag, &halts_);
    return work();
  }
  /// Null while the run is within its allowance.
  [[nodiscard]] const Excess* excess() const {
    return has_excess_.load(std::memory_order_acquire) ? &excess_ : nullptr;
  }
  /// Whether it has beaten since this was last asked, as it does ten times a second. Reading the clock would cost as
  /// much as a cycle.
  bool take_beat() { return has_beaten_.load(std::memory_order_relaxed) && has_beaten_.exchange(false); }
  void note_progress(std::uint64_t rounds, std::uint64_t messages) {
    rounds_ = rounds;
    messages_ = messages;
  }

 private:
  using Instant = std::chrono::steady_clock::time_point;

  /// One thing that may grow.
  struct Gauge {
    Excess::Kind kind;
    std::string name;
    std::function<ResourceUse()> read;
    std::uint64_t taken = 0;
    std::uint64_t announced = 0;
  };

  void watch();
  bool look_at(Gauge& gauge);
  void look_at_clock();
  void halt_after(std::chrono::milliseconds grace);

  Allowance allowance_;
  const std::atomic<bool>* interrupted_;
  std::vector<Gauge> gauges_;
  Instant started_ = std::chrono::steady_clock::now();
  std::chrono::seconds announce_at_;
  Instant halt_at_ = Instant::max();
  Excess excess_;
  std::atomic<bool> has_excess_ = false;
  std::atomic<bool> halts_ = false;
  std::atomic<bool> has_beaten_ = false;
  std::atomic<std::uint64_t> rounds_ = 0;
  std::atomic<std::uint64_t> messages_ = 0;

  std::mutex mutex_;
  std::condition_variable closed_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace tropism
