// A model that Z3 has found, in the program's names.
#pragma once

#include "tools/prove/encoding.hpp"

namespace tropism::prove {

/// Facts such as `self.x = 3`. Agents are numbered within their class, as in `Member#1`.
std::vector<std::string> describe_state(const z3::model& found, Encoding& encoding, const classes::Model& model,
                                        const Condition& condition);

}  // namespace tropism::prove
