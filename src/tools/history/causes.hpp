// The chain behind a message, or behind something in a mind. Nothing is stored for this: the stretches of the run that
// matter are run again.
#pragma once

#include <string>
#include <vector>

#include "host/rerun.hpp"
#include "tools/history/chronicle.hpp"

namespace tropism {

/// One link: a message, or something that came into an agent's mind and how.
struct Cause {
  /// Only the first links of a chain are of another kind than `came`.
  enum class Kind : std::uint8_t { came, holds, derived, gone, never, underived, failed };

  Kind kind = Kind::came;
  std::optional<KeptEvent> message;
  /// The conversation behind which that opening had to wait, if any.
  std::string held_behind;

  std::string agent;
  Space space = Space::intention;
  std::string term;
  /// Empty for a plain fact of the initial state.
  std::string rule;
  std::string place;
  std::string bindings;
  std::vector<std::string> desires;
  /// What set the rule off, unless the next link says it all.
  std::string occasion;
  /// Not in the chain of a message, whose transcript has the times.
  std::optional<Date> date;
  /// Of a failure, as `reason(R)` gives it.
  std::string reason;
  /// Whatever else there is to say: what it rests on, what removed it, or why it failed.
  std::vector<std::string> notes;
};

struct Chain {
  enum class End : std::uint8_t { origin, depth, pruned, elsewhere };

  std::vector<Cause> links;
  End end = End::origin;
  /// Where it was cut off by its depth, or goes on elsewhere: the message that would have come next, or 0.
  std::uint64_t next_seq = 0;
  /// The other node of the cluster that sent that one.
  std::string node;
};

/// Newest first, through at most `depth` messages.
Chain causes_of(Archive& archive, std::uint64_t seq, std::uint64_t depth);
/// The same from what came into a mind, through at most `depth` links.
Chain causes_of(Archive& archive, Stamp stamp, std::uint64_t depth);
/// The same from the nth print, or the nth message that was stopped in this way, counting from 1.
Chain causes_of(Archive& archive, EventKind kind, std::uint64_t nth, std::uint64_t depth);

}  // namespace tropism
