// What an outside party may have missed when a run stopped or died.
//
// Nothing says how far it had read, except its own messages: a reply shows that it had read the letter before it.
#pragma once

#include "link/exchange.hpp"
#include "runtime/agent.hpp"

namespace tropism {

/// Fills in the party's `read_up_to`, `unanswered` and `open_conversations`.
void find_missed(Correspondence& letters, std::uint32_t number, const Agent& agent, Party& party);

}  // namespace tropism
