// The forms of Jason's AgentSpeak, and what to write instead. Its single signs are in foreign.hpp.
#pragma once

#include <optional>

#include "language/syntax/explain.hpp"

namespace tropism::syntax {

std::optional<Diagnostic> explain_agentspeak(const Failure& failure);

/// The grammar would take the dot of `X = math.sqrt(Y)` for a full stop, and the rest for another item.
void refuse_maths(std::string_view text, std::uint32_t file, Diagnostics& diagnostics);

}  // namespace tropism::syntax
