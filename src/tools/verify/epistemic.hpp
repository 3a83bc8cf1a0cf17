// Wooldridge's grounded knowledge: what is so in every reachable state in which the agent's own state is the same.
#pragma once

#include "tools/verify/walk.hpp"

namespace tropism::verify {

/// The states in which the fact is common knowledge among the agents that `knowers` means: it holds in all that a chain
/// of states leads to, each of which one of them cannot tell from the last. For one agent, that is its knowledge.
States known_in(const Search& graph, Model& model, Valuation& valuation, const Rule& knowers, const States& fact);

}  // namespace tropism::verify
