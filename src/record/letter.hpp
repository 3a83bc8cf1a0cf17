// What an outside party is told: an event that concerns it, and where that leaves it.
#pragma once

#include <string>
#include <vector>

#include "record/event.hpp"

namespace tropism {

/// A letter as it is stored. That is all that a link needs to pass it on as JSON.
struct LetterRow {
  /// The store holds these values.
  enum class Kind : std::uint8_t { other, incoming, own };

  /// Its place among the external agents.
  std::uint32_t party = 0;
  /// A party's letters are numbered from 1.
  std::uint64_t number = 0;
  /// The highest of the party's messages so far, this one included.
  std::uint64_t seq = 0;
  Kind kind = Kind::other;
  std::string conversation{};
  /// One JSON object, with no line end.
  std::string line{};
};

/// A field that it does not have is empty.
struct Letter : LetterRow {
  Letter(std::uint32_t whose, Kind its_kind, const Event& about);
  /// Throws a std::exception if the row is damaged.
  explicit Letter(LetterRow row);

  /// The other end of the thread that it is about.
  [[nodiscard]] const std::string& peer() const;
  [[nodiscard]] bool allows(std::string_view act) const;
  /// An initiator may always cancel, and anyone may fail to understand, but those are no replies.
  [[nodiscard]] bool awaits_reply() const;
  [[nodiscard]] bool is_open() const { return status == Status::open; }
  /// It tells where its thread stands, as one about a message that was turned away does not.
  [[nodiscard]] bool is_move() const { return !is_refusal(event); }

  // As in Event.
  EventKind event = EventKind::sent;
  std::int64_t time = 0;
  std::uint64_t message_seq = 0;
  std::string agent;
  std::string protocol;
  std::string sender;
  std::string receiver;
  std::string performative;
  std::string content;
  std::string state;
  std::string reason;

  /// The conversation that the message answers, if it had to open another for want of a protocol.
  std::string in_reply_to;
  std::vector<std::string> allowed;
  /// Those of the allowed acts that have a pattern or a test, as the protocol writes them.
  std::vector<std::string> forms;
  /// Of its thread.
  std::optional<Status> status;
  std::optional<std::int64_t> deadline;
  /// From the party's own message that it is about.
  std::string envelope;
};

/// The letter's `line`. `id` is the JSON by which the party named its message, if it did.
std::string letter_json(const Letter& letter, std::string_view id);

}  // namespace tropism
