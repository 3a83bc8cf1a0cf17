// What a run tells the world. All of it is text, so that the store gives back exactly what the runtime gave.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string_view>

#include "language/protocol/language.hpp"
#include "record/input.hpp"

namespace tropism {

enum class EventKind : std::uint8_t {
  sent,
  late,
  violation,
  timeout,
  broken,
  print,
  error,
  unmet,
  insincere,
  deadlock
};

constexpr std::array<std::string_view, 10> event_names{"sent",  "late",  "violation", "timeout",   "broken",
                                                       "print", "error", "unmet",     "insincere", "deadlock"};

constexpr std::string_view name_of(EventKind kind) { return event_names.at(static_cast<std::size_t>(kind)); }
constexpr bool is_fault(EventKind kind) {
  return kind == EventKind::violation || kind == EventKind::error || kind == EventKind::unmet ||
         kind == EventKind::insincere || kind == EventKind::deadlock;
}
/// Of a message that was stopped.
constexpr bool is_refusal(EventKind kind) {
  return kind == EventKind::late || kind == EventKind::violation || kind == EventKind::insincere;
}

/// The views last until the sink returns. Fields that a kind does not have are empty.
struct Event {
  EventKind kind = EventKind::sent;
  std::int64_t time = 0;
  /// Of this message, or else of the last one sent.
  std::uint64_t seq = 0;
  std::string_view agent;
  std::string_view conversation;
  std::string_view protocol;
  std::string_view sender;  // also the peer of a timeout or a break
  std::string_view receiver;
  std::string_view performative;
  std::string_view content;
  std::string_view state;
  std::string_view text;  // what was printed, or the reason

  bool operator==(const Event&) const = default;
};

enum class Status : std::uint8_t { open, succeeded, failed };

constexpr std::array<std::string_view, 3> status_names{"open", "succeeded", "failed"};

constexpr std::string_view name_of(Status status) { return status_names.at(static_cast<std::size_t>(status)); }

/// One side of one thread.
struct Side {
  std::string_view conversation;
  std::string_view agent;
  std::uint64_t local_id = 0;
  std::string_view peer;
  Role role = Role::initiator;
  std::string_view protocol;
  std::string_view state;
  Status status = Status::open;
  /// With `local_id`, these identify it.
  std::uint32_t agent_number = 0;
  std::uint32_t thread = 0;
  /// Whether it has been reported as open.
  bool known = false;
};

struct Letter;

class Sink {
 public:
  virtual void record(const Event& event) = 0;
  /// A side that has ended is reported at once; an open one when the host asks.
  virtual void record(const Side& /*side*/) {}
  /// The letter has no number and no line yet. `cause` is the party's message, if it is about one that has just come
  /// in.
  virtual void notify(Letter&& /*letter*/, const input::Say* /*cause*/) {}

  /// What is not wanted is not put into words.
  bool wants_messages = true;
  bool wants_sides = false;

 protected:
  ~Sink() = default;
};

/// How many events of each kind there have been.
struct Tally {
  std::array<std::uint64_t, event_names.size()> counts{};

  std::uint64_t& operator[](EventKind kind) { return counts[static_cast<std::size_t>(kind)]; }
  std::uint64_t operator[](EventKind kind) const { return counts[static_cast<std::size_t>(kind)]; }
  [[nodiscard]] std::uint64_t messages() const { return counts[0]; }
  [[nodiscard]] std::uint64_t events() const { return std::reduce(counts.begin(), counts.end()); }
  [[nodiscard]] bool has_faults() const {
    for (std::size_t kind = 0; kind < counts.size(); ++kind) {
      if (counts[kind] > 0 && is_fault(static_cast<EventKind>(kind))) return true;
    }
    return false;
  }
};

}  // namespace tropism
