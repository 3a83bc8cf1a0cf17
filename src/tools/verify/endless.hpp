// The conduct of runs that never end.
#pragma once

#include "tools/verify/fairness.hpp"

namespace tropism::verify {

/// A fair run on which one reply is owed for ever, or else one on which some `expect` fails for ever. It is a true run
/// also if the graph is reduced or incomplete.
std::optional<Refutation> find_bad_loop(const Search& graph, Model& model, Valuation& valuation,
                                        const Fairness& fairness);

}  // namespace tropism::verify
