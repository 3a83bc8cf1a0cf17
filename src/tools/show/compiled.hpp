// A rule set as the control loop holds it, written as the Prolog of Pitt's section 3.2.
#pragma once

#include <string>

#include "language/compile/rule_set.hpp"

namespace tropism {

/// `self` is the agent's name, or no term for a plan or a family.
std::string compiled_text(const Sources& sources, const std::string& title, const RuleSet& rules, Term self);

}  // namespace tropism
