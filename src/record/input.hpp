// What comes into a run from outside. A run is a function of its program and of these, so all of them are journalled.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/hash.hpp"

namespace tropism {

/// Names and terms are text in the language's syntax.
namespace input {

/// An outside party's message.
struct Say {
  std::string agent{};
  std::string performative{};
  /// In a conversation it may be left out, for all the peers.
  std::string receiver{};
  std::string content{};
  std::string conversation{};
  std::string protocol{};
  /// The party's own name for it, in JSON. The letter about the message repeats it.
  std::string id{};
  /// Whatever its link has to remember. The letter repeats this too.
  std::string envelope{};
  /// Why its link could not read it. It is then only answered.
  std::string fault{};
  /// The content is a plain string.
  bool is_text = false;
  /// The party has had word of the conversation, so it is late, not lost, if that is over.
  bool knows_conversation = false;
  /// It was allowed before the peer's latest messages, which the party may not have seen. So it is at worst late.
  bool crossed = false;
  /// In a scheduled run, an exclusive conversation that it opens is not held if it has no rival.
  bool at_once = false;
  /// The message's own deadline for a reply, on the run's clock.
  std::optional<std::int64_t> reply_by{};
};

/// An outside party has gone, which breaks its threads.
struct Leave {
  std::string agent{};
};

/// It is back.
struct Join {
  std::string agent{};
};

/// A message could not be brought to an outside party.
struct Undelivered {
  std::string agent{};
  /// Who sent it. Empty for all the peers.
  std::string peer{};
  std::string conversation{};
  bool knows_conversation = false;
};

/// Tests the `expect`s.
struct Finish {};

/// A change to an agent's mind, from a program that embeds the run.
struct Change {
  enum class Kind : std::uint8_t { believe, set, forget, desire, drop };

  Kind kind = Kind::believe;
  std::string agent{};
  std::string formula{};
};

/// How a bound action ended.
struct Result {
  bool succeeded = false;
  std::string agent{};
  std::uint64_t intention = 0;
  std::string act{};
  /// A list, or empty.
  std::string beliefs{};
  /// The action with its results, or the reason for its failure. It may be empty.
  std::string outcome{};
  /// What the callback threw, if it did. The beliefs are then void.
  std::string thrown{};
};

/// What a bound predicate gave in the course of the round. This and the next are the notes of callouts.hpp.
struct Answer {
  std::string agent{};
  std::string question{};
  std::string answers{};
  std::string thrown{};
};

/// Which of the queued intentions a bound `select` chose.
struct Choice {
  std::string agent{};
  std::uint64_t place = 0;
  std::string thrown{};
};

/// The round began with no inputs and no tick, and is on record only for its notes.
struct Unprompted {};

/// In a scheduled run, an agent's turn.
struct Step {
  std::string agent{};
  /// The place in its mailbox of the mail that it reads, if any.
  std::optional<std::uint64_t> mail{};
  /// As in `Say`.
  bool at_once = false;
};

}  // namespace input

using Input = std::variant<input::Say, input::Leave, input::Join, input::Undelivered, input::Finish, input::Change,
                           input::Result, input::Answer, input::Choice, input::Unprompted, input::Step>;

/// A batch of records between two nodes of a cluster; see parcel_writer.hpp.
struct Parcel {
  /// The place of the node at the other end.
  std::uint32_t node = 0;
  std::uint64_t number = 0;
  /// The checksum of the one before it.
  std::uint64_t previous = 0;
  /// The sender's counts, when it committed this.
  std::uint64_t ticks = 0;
  std::uint64_t events = 0;
  std::string bytes{};

  [[nodiscard]] std::uint64_t checksum() const {
    return mix(mix(mix(mix(hash_text(bytes), previous), number), ticks), events);
  }
};

/// The inputs and parcels with which one round begins. With none, it is a tick of the clock.
struct Arrivals {
  std::uint64_t round = 0;
  std::int64_t time = 0;
  /// The run had nothing left to do before this time.
  bool settled = false;
  std::vector<Input> inputs{};
  std::vector<Parcel> parcels{};
};

/// What became of an input.
struct Receipt {
  /// Only the first four are on record.
  enum class Status : std::uint8_t { sent, held, late, violation, duplicate, malformed, unknown, busy };
  static constexpr std::array<std::string_view, 8> status_names{"sent",      "held",      "late",    "violation",
                                                                "duplicate", "malformed", "unknown", "busy"};

  Status status = Status::sent;
  std::uint64_t seq = 0;
  std::string conversation{};
  std::string reason{};
  /// The performatives that the party may send there now.
  std::vector<std::string> allowed{};

  [[nodiscard]] bool is_on_record() const { return status <= Status::violation; }
  [[nodiscard]] bool is_accepted() const { return status <= Status::held; }
};

}  // namespace tropism
