// An outside party that is a person at the terminal.
#pragma once

#include "outside/link/exchange.hpp"

namespace tropism {

/// Prompts on standard error, and reads standard input.
std::unique_ptr<OutsideLink> attach_person(Exchange& exchange, std::uint32_t party);

}  // namespace tropism
