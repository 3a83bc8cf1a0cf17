// The checks that need an agent's rules and its ACL together.
#pragma once

#include "language/compile/names.hpp"

namespace tropism {

/// Every action that a rule names is declared. An abstract plan may leave some to the agents that extend it.
void check_actions(const Compilation& compilation, const RuleSet& rules, bool is_abstract);

/// No trigger reads `now` or `consistent`, even through knowledge rules.
void check_wakeable(const Compilation& compilation, const RuleSet& rules);

/// No rule intends a reply that its protocol can never allow.
void check_replies(const Compilation& compilation, const Language& language, const Rule& rule);

/// No rule intends a content that fits no arc that its act could take.
void check_contents(const Compilation& compilation, const Language& language, const Rule& rule);

/// Refuses the acts that can only fail. A stored run may have such acts, and must still replay, so this is only for a
/// program that is read from its files, once it has compiled.
void check_new_program(Program& program, Diagnostics& diagnostics);

}  // namespace tropism
