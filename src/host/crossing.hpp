// Whether a party's message may have crossed one of ours. The runtime knows only where a thread stands now, but the
// party answers what it has seen, and its letters show what that may be.
#pragma once

#include <functional>

#include "runtime/world.hpp"
#include "store/correspondence.hpp"

namespace tropism {

/// Whether the protocol allowed the message in a state that the thread has been in since the party last spoke there.
/// The present one counts only with `now`. The letters are those of the conversation, newest first.
bool was_allowed(World& world, const Agent& party, const Conversation& conversation, const Input& input, bool now,
                 const std::function<std::vector<Letter>()>& letters);

}  // namespace tropism
