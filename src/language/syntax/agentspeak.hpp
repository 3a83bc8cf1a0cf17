// The forms of Jason's AgentSpeak, and what to write instead. Its single signs are in foreign.hpp.
#pragma once

#include <optional>

#include "language/syntax/explain.hpp"

namespace tropism::syntax {

std::optional<Diagnostic> explain_agentspeak(const Failure& failure);

}  // namespace tropism::syntax
