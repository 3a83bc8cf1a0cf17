// A schedule, run on a whole system with its true counters and clock, and stored like any other run.
#pragma once

#include "store/journal.hpp"
#include "tools/verify/verification.hpp"

namespace tropism::verify {

/// `show` gets each event, and is told with null where the loop begins. Sets the destination's path, if there is one.
void run_counterexample(ProgramText text, const Counterexample& found, Destination* destination, Layout layout,
                        const std::function<void(const Event*)>& show);

}  // namespace tropism::verify
