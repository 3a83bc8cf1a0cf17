// A party that seems to have left may only have been stopped along with the run, a moment before it.
#pragma once

#include <chrono>

#include "outside/link/exchange.hpp"

namespace tropism {

/// How much later the run's own signal may come, when nothing shows that the party had one.
constexpr std::chrono::milliseconds signal_lag(500);

/// Waits for `least`, and up to `most` while the run may need the party, and then has it leave. Its threads stay open
/// if the link begins to close meanwhile.
void leave_unless_closing(Exchange& exchange, std::uint32_t party, const std::atomic<bool>& closing,
                          std::chrono::milliseconds least, std::chrono::milliseconds most);

}  // namespace tropism
