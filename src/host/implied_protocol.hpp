// Programs on FIPA platforms often leave out the `:protocol` of an opening.
#pragma once

#include <string>

#include "engine/runtime/world.hpp"

namespace tropism {

/// The protocol that such a message opens: the first in which a tropism of its receiver awaits that act. Empty if there
/// is none, or if a rule may react to the message as it is.
std::string implied_protocol(World& world, const Agent& party, const input::Say& opening);

}  // namespace tropism
