// What a party's letters show about a message that does not fit. The runtime knows only where a thread stands now, but
// the party answers what it has seen.
#pragma once

#include <functional>

#include "engine/runtime/world.hpp"
#include "record/letter.hpp"

namespace tropism {

/// The letters that tell where the threads of one conversation have stood, newest first.
using Moves = std::vector<Letter>;

/// Whether the protocol allowed the message in a state that may be the last which the party has seen. The present one
/// counts only with `now`.
bool was_allowed(World& world, const Agent& party, const Conversation& conversation, const input::Say& input, bool now,
                 const std::function<const Moves&()>& moves);

/// Why nothing more may be said to this peer. Empty if the moves do not show it.
std::string explain_end(const Moves& moves, std::string_view peer);

}  // namespace tropism
