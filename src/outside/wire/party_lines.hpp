// The JSON that outside parties send and receive, over a pipe or over HTTP.
#pragma once

#include <string>

#include "record/event.hpp"
#include "record/input.hpp"
#include "record/letter.hpp"

namespace tropism {

/// Of one message from outside, in any encoding.
constexpr std::size_t max_message_bytes = std::size_t{1} << 20U;

/// What cannot be read becomes the input's `fault`. Its `agent` is the "sender", if the message has one.
input::Say read_message(std::string_view json);
/// The same for a child's line, which may speak for nobody else.
input::Say read_message_of(const std::string& party, std::string_view json);
/// As format 3 stored this id, which rounded a number that is no 64-bit integer. Empty if it is the same.
std::string rounded_id(std::string_view id);

/// Each is one object, with no line end.
std::string notice_json(const Notice& notice, std::uint64_t number);
std::string receipt_json(const Receipt& receipt, std::string_view id);

/// What a letter says. A field that it lacks is empty.
struct LetterFields {
  explicit LetterFields(const Letter& letter);

  [[nodiscard]] bool allows(std::string_view act) const;

  std::string event;
  std::string protocol;
  std::string performative;
  std::string content;
  std::string in_reply_to;
  std::string reason;
  std::string state;
  /// The other end of the thread that it is about.
  std::string peer;
  std::vector<std::string> allowed;
  bool is_open = false;
  std::optional<std::int64_t> deadline;
  std::string envelope;
};

}  // namespace tropism
