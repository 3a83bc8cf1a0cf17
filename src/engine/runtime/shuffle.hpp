// The order of a round under `--shuffle`.
#pragma once

#include <cstdint>
#include <span>

#include "engine/runtime/world.hpp"

namespace tropism {

/// Puts these agents in an order that depends only on the seed, the number of the round and their names. So it needs no
/// state of its own, and one agent never shifts two others. Stored runs were made with it, so it cannot change.
void shuffle_turns(const World& world, std::span<std::uint32_t> agents);

}  // namespace tropism
