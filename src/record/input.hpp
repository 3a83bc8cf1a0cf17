// What comes into a run from outside. A run is a function of its program and of these, so all of them are journalled.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.hpp"

namespace tropism {

/// Names and terms are text in the language's syntax. Fields that a kind does not have are empty.
struct Input {
  enum class Kind : std::uint8_t {
    say,          // an outside party's message
    leave,        // it has gone, which breaks its threads
    join,         // it is back
    undelivered,  // a message of `conversation` from `receiver` could not be brought to it
    finish,       // test the `expect`s
    // From a program that embeds the run. `content` changes the agent's mind.
    believe,
    set,
    forget,
    desire,
    drop,
    // The result of a bound action. `id` is the intention's, `envelope` the act, and `content` a list of beliefs.
    succeed,
    fail,
    // Notes of what a callback gave in the course of the round; see callouts.hpp.
    answer,      // to the question in `id`
    choice,      // of a queued intention
    unprompted,  // the round began with no inputs and no tick, and is on record only for its notes
    step,        // in a scheduled run, the agent's turn; `content` is the place of the mail that it reads, if any
  };
  /// The journal holds these.
  static constexpr std::array<std::string_view, 16> kind_names{
      "say",    "leave", "join",    "undelivered", "finish", "believe", "set",        "forget",
      "desire", "drop",  "succeed", "fail",        "answer", "choice",  "unprompted", "step"};

  Kind kind = Kind::say;
  std::string agent{};
  std::string performative{};
  /// In a conversation it may be left out, for all the peers.
  std::string receiver{};
  std::string content{};
  std::string conversation{};
  std::string protocol{};
  /// JSON that the notice of the message repeats: the party's own name for it, and whatever its link has to remember.
  std::string id{};
  std::string envelope{};
  /// Why its link could not read it. It is then only answered.
  std::string fault{};
  /// The content is a plain string. From a callback, it is what that threw.
  bool is_text = false;
  /// The party has had word of the conversation, so it is late, not lost, if that is over.
  bool knows_conversation = false;
  /// It was allowed before the peer's latest messages, which the party may not have seen. So it is at worst late.
  bool crossed = false;
  /// In a scheduled run, an exclusive conversation that it opens is not held if it has no rival.
  bool at_once = false;
  /// The message's own deadline for a reply, on the run's clock.
  std::optional<std::int64_t> reply_by{};

  [[nodiscard]] bool is_note() const { return kind >= Kind::answer; }
};

/// A batch of records between two nodes of a cluster; see dispatch.hpp.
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
