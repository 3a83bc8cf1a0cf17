// What an outside party may have missed when a run stopped or died.
//
// Nothing says how far it had read, except its own messages: a reply shows that it had read the letter before it.
#pragma once

#include "engine/runtime/agent.hpp"
#include "outside/link/exchange.hpp"
#include "record/letter.hpp"

namespace tropism {

/// Fills in the party's `read_up_to`, `unanswered`, `open_conversations` and `stale`.
void find_missed(Correspondence& letters, std::uint32_t number, const Agent& agent, Party& party);

/// A letter for each thread that broke in a run of an earlier format without the party's being told.
std::vector<Letter> untold_breaks(Correspondence& letters, std::uint32_t number, const Agent& agent, std::int64_t time);

}  // namespace tropism
