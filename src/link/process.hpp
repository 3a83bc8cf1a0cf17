// An outside party that is a child process, and speaks JSON Lines on its standard input and output.
#pragma once

#include "link/exchange.hpp"

namespace tropism {

/// The command is a line for `sh`. Throws std::system_error if no process can be started.
std::unique_ptr<OutsideLink> attach_process(Exchange& exchange, std::uint32_t party, const std::string& command);

}  // namespace tropism
