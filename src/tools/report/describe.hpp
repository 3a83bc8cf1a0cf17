// Short phrases on the runtime's records, for traces and explanations.
#pragma once

#include <string>

#include "engine/runtime/world_view.hpp"

namespace tropism {

/// As `message 3, request job(1) from client in client:1`.
std::string describe(WorldView world, const Mail& mail);

/// As `held behind ann:1, which has bob`. Empty unless the conversation waits to begin.
std::string hold_text(const Arbiter& arbiter, const Conversation& conversation);

/// As `S = buyer, A = deliver(book)`: the named variables that have values.
std::string bindings_text(const Rule& rule, const Term* frame);

}  // namespace tropism
