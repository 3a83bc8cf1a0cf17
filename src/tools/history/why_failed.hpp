// Why an action failed: the innermost step at fault, its reason, and where its branches got stuck.
#pragma once

#include "tools/history/causes.hpp"

namespace tropism {

/// Of an intention that is known to have failed.
Chain why_failed(Archive& archive, Stamp action, std::uint64_t depth);
/// Of the nth action that failed and was no step of another, counting from 1. Throws InputError if there is none.
Chain why_nth_failed(Archive& archive, std::uint64_t nth, std::uint64_t depth);

}  // namespace tropism
