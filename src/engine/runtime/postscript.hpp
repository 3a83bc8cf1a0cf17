// What only a message to or from an outside party carries.
#pragma once

#include <algorithm>
#include <limits>

#include "language/term/packing.hpp"

namespace tropism {

struct Postscript {
  static constexpr std::int64_t no_deadline = std::numeric_limits<std::int64_t>::max();

  /// The sender's own deadline for the reply. It takes the place of the protocol's.
  std::int64_t reply_by = no_deadline;
  /// With no protocol, a reply may have to open a conversation. This is the initiator's number for the one that it
  /// answers, negative if that initiator is the sender.
  std::int64_t answers = 0;

  /// The same on a clock that is so far ahead.
  [[nodiscard]] Postscript shifted(std::int64_t time) const {
    if (reply_by == no_deadline) return *this;
    return {std::max<std::int64_t>(reply_by + std::min(time, no_deadline - reply_by), 0), answers};
  }
  bool operator==(const Postscript&) const = default;
};

/// It shares a number with the flag, so a message without one takes no more room.
inline void write_postscript(Packer& out, bool overtaken, const Postscript& postscript) {
  const bool is_there = postscript != Postscript{};
  out.number((overtaken ? 1U : 0U) | (is_there ? 2U : 0U));
  if (!is_there) return;
  out.number(static_cast<std::uint64_t>(postscript.reply_by));
  out.number(static_cast<std::uint64_t>(postscript.answers));
}

inline Postscript read_postscript(Unpacker& in, bool& overtaken) {
  const std::uint32_t flags = in.below(4);
  overtaken = (flags & 1U) != 0;
  if (flags < 2) return {};
  const Postscript read{static_cast<std::int64_t>(in.number()), static_cast<std::int64_t>(in.number())};
  Unpacker::require(read.reply_by >= 0 && read.answers != std::numeric_limits<std::int64_t>::min());
  return read;
}

}  // namespace tropism
