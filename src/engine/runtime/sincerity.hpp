// Tests an act against the precondition that its sender's ACL gives it.
#pragma once

#include <optional>
#include <string>

#include "engine/runtime/world.hpp"

namespace tropism {

/// Why the act would be insincere towards this receiver, if it would. The solver must be in the sender's mind.
std::optional<std::string> insincerity(World& world, Agent& sender, const Intention& intention, Term receiver);
/// Whether an act that is only now intended has a `lately(…)` that holds, towards all its receivers.
bool is_feasible_already(World& world, Agent& sender, const Intention& intention);

}  // namespace tropism
