// An outside party that is a child process, and speaks JSON Lines on its standard input and output.
#pragma once

#include "outside/link/exchange.hpp"

namespace tropism {

/// The command is a line for `sh`. Throws std::system_error if no process can be started.
std::unique_ptr<OutsideLink> attach_process(Exchange& exchange, std::uint32_t party, const std::string& command);

/// For a signal handler. Children that are taking their leave get no more time, and what they have written is still
/// kept. False if there are none, or they have been hurried before.
bool hurry_children();

}  // namespace tropism
