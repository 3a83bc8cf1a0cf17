#pragma once

#include "engine/runtime/world.hpp"

namespace tropism {

/// When nothing more can happen, records each instance of a class that still waits in a call, and for whom.
void report_deadlocks(World& world);

}  // namespace tropism
