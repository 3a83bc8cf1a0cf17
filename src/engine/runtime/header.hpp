// What mail says, wherever it is: in a mailbox, in a parcel between nodes, or in a state of the model checker. Each of
// those adds the agents, which it knows in its own way.
#pragma once

#include "engine/runtime/postscript.hpp"

namespace tropism {

struct Header {
  /// Snapshots and parcels hold these values.
  /// An errand asks an environment for the action `content`, with the results `thread`, under the ticket `number`.
  /// Its outcome has that ticket, and the action as done if it `opens`, or else the reason.
  enum class Kind : std::uint8_t { message, timeout, broken, waited, admitted, errand, outcome };

  Kind kind = Kind::message;
  bool opens = false;
  /// The sender's side had timed out, or seen a crossing.
  bool overtaken = false;
  /// The thread's number among the initiator's, and how many of its messages the sender had read.
  std::uint32_t thread = 0;
  std::uint32_t read = 0;
  /// A message's seq, or a timer's serial.
  std::uint64_t serial = 0;
  /// The initiator's number for the conversation.
  std::uint64_t number = 0;
  Term performative{};
  Term content{};
  Postscript postscript{};
};

}  // namespace tropism
