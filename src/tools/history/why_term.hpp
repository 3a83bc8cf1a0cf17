// Why an agent believes, desires or intends something, or once did.
#pragma once

#include "tools/history/causes.hpp"
#include "tools/history/moment.hpp"

namespace tropism {

/// The term may have variables. A bare one that is no belief is taken for a desire or an act. Throws InputError or
/// CompileError if it is not one belief, `D(…)` or `I(…)`.
Chain why_term(Archive& archive, const std::string& agent, const std::string& term, When when, std::uint64_t depth);

}  // namespace tropism
