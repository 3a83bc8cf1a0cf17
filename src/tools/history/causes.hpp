// The chain behind a message. Nothing is stored for this: the stretches of the run that matter are run again.
#pragma once

#include <string>
#include <vector>

#include "host/rerun.hpp"

namespace tropism {

/// One link: a message, or something that came into an agent's mind and how.
struct Cause {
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

}  // namespace tropism
