// The likely cause, when a run has outgrown its allowance. It only reads, so it serves in the middle of a round too.
#pragma once

#include <string>

#include "engine/runtime/world.hpp"
#include "host/watchdog.hpp"
#include "store/sqlite.hpp"

namespace tropism {

/// Work was given up for its size. The text says why, and how to allow more.
class Outgrown : public StoreError {
 public:
  using StoreError::StoreError;
};

/// As `ann has 2,000,000 beliefs, most of them seen/1`. `running` is the agent whose cycle was halted, if any.
std::string likely_cause(World& world, Excess::Kind kind, std::string_view running, std::uint64_t unreleased_bytes = 0);

}  // namespace tropism
