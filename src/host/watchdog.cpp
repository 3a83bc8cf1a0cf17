#include "host/watchdog.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tropism {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;

/// Between looks, while something grows and while nothing does.
constexpr auto shortest_nap = 10ms;
constexpr auto longest_nap = 100ms;
constexpr auto beat = 100ms;
/// How long a round has to end by itself, once the run is to stop.
constexpr auto usual_grace = 400ms;

constexpr std::uint64_t megabyte = std::uint64_t{1} << 20U;
/// Growth and time are announced from here on, at each doubling.
constexpr std::uint64_t remarkable_size = 512 * megabyte;
constexpr auto remarkable_time = 10s;

std::string megabytes(std::uint64_t bytes) { return fmt::format("{} MB", fmt::group_digits(bytes / megabyte)); }

std::string_view option_for(Excess::Kind kind) { return kind == Excess::Kind::memory ? "--max-memory" : "--max-disk"; }

/// Asking what is left means reading several files, so it waits for growth.
std::function<ResourceUse()> memory_reader() {
  return [asked_at = std::uint64_t{0}, left = ResourceUse::unknown]() mutable {
    const std::uint64_t taken = resident_memory();
    if (taken > asked_at + megabyte || taken < asked_at) {
      asked_at = taken;
      left = memory_left();
    }
    return ResourceUse{taken, left};
  };
}

/// What a file held before, as with `>>`, is not the run's doing.
std::function<ResourceUse()> output_reader(int descriptor) {
  return [descriptor, before = disk_use_of_output(descriptor).taken] {
    const ResourceUse use = disk_use_of_output(descriptor);
    return ResourceUse{use.taken - std::min(use.taken, before), use.left};
  };
}

}  // namespace

std::string Excess::text(std::string_view cause) const {
  return fmt::format("{}.\n{}If it is meant to be so large, make room, or allow more with {} MB; 0 is no limit.", what,
                     cause.empty() ? "" : fmt::format("Likely cause: {}.\n", cause), option_for(kind));
}

Watchdog::Watchdog(Allowance allowance, const std::atomic<bool>* interrupted, std::filesystem::path store,
                   bool should_end)
    : allowance_(std::move(allowance)),
      interrupted_(interrupted),
      announce_at_(should_end ? remarkable_time : std::chrono::seconds::max()) {
  if (!allowance_.announce) allowance_.announce = [](std::string_view /*line*/) {};
  gauges_.push_back({Excess::Kind::memory, "memory", memory_reader()});
  if (!store.empty())
    gauges_.push_back({Excess::Kind::disk, "store", [path = std::move(store)] { return disk_use_of_store(path); }});
  for (const int output : allowance_.outputs) gauges_.push_back({Excess::Kind::disk, "output", output_reader(output)});
  thread_ = std::thread([this] { watch(); });
}

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  closed_.notify_all();
  thread_.join();
}

void Watchdog::watch() {
  std::unique_lock lock(mutex_);
  Instant beat_at = started_ + beat;
  for (auto nap = shortest_nap; !halts_;) {
    if (closed_.wait_until(lock, std::min(SteadyClock::now() + nap, beat_at), [&] { return closing_; })) return;
    nap = std::min(2 * nap, longest_nap);
    if (const Instant now = SteadyClock::now(); now >= beat_at) {
      has_beaten_ = true;
      beat_at = now + beat;
    }
    if (interrupted_ != nullptr && *interrupted_) halt_after(usual_grace);
    if (SteadyClock::now() >= halt_at_) halts_ = true;
    try {
      for (Gauge& gauge : gauges_) {
        if (look_at(gauge)) nap = shortest_nap;
      }
      look_at_clock();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the run is about to meet that too
    }
  }
}

void Watchdog::halt_after(std::chrono::milliseconds grace) {
  halt_at_ = std::min(halt_at_, SteadyClock::now() + grace);
}

/// Returns whether it has grown.
bool Watchdog::look_at(Gauge& gauge) {
  const auto [taken, left] = gauge.read();
  if (taken <= std::exchange(gauge.taken, taken)) return false;
  const bool is_memory = gauge.kind == Excess::Kind::memory;
  const std::optional<std::uint64_t> given = is_memory ? allowance_.memory : allowance_.disk;
  if (given == 0U) return true;
  const std::uint64_t limit =
      given ? std::min(*given, ResourceUse::unknown / megabyte) * megabyte : (taken + left) / 4 * 3;
  const auto growth = [&, size = taken] {
    return fmt::format("this run's {} has grown to {}", gauge.name, megabytes(size));
  };

  if (taken > limit) {
    // Memory grows within a round, and the disk only between two.
    halt_after(is_memory ? shortest_nap : usual_grace);
    if (has_excess_) return true;
    excess_ = {gauge.kind, given ? fmt::format("{}, and the limit is {}", growth(), megabytes(limit))
                                 : fmt::format("{}, and there is room for only {} more", growth(), megabytes(left))};
    has_excess_.store(true, std::memory_order_release);
  } else if (taken >= (gauge.announced == 0 ? std::min(remarkable_size, limit / 2)
                                            : std::max(remarkable_size, 2 * gauge.announced))) {
    gauge.announced = taken;
    allowance_.announce(fmt::format("{}; it will be stopped at {}{} ({})", growth(), given ? "" : "about ",
                                    megabytes(limit), option_for(gauge.kind)));
  }
  return true;
}

void Watchdog::look_at_clock() {
  const auto age = std::chrono::duration_cast<std::chrono::seconds>(SteadyClock::now() - started_);
  if (age < announce_at_) return;
  announce_at_ = 2 * age;
  allowance_.announce(fmt::format("still running after {}s (rounds: {}, messages: {}); Ctrl-C stops it", age.count(),
                                  fmt::group_digits(rounds_.load()), fmt::group_digits(messages_.load())));
}

}  // namespace tropism
