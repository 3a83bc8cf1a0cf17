// An agent's *outlook* is all that the properties can see of it: the answers that its mind gives to their tests.
#pragma once

#include "engine/runtime/system.hpp"
#include "tools/verify/interner.hpp"

namespace tropism::verify {

/// For a rule error in a property.
[[noreturn]] void refuse_query(const Program& program, const Rule& query, const RuleError& error);

class Outlooks {
 public:
  /// The agent may be in the middle of a rule. Throws InputError on a rule error in a test.
  Id of(System& system, Agent& agent);

  /// A number for the facts that it gives to one state formula.
  [[nodiscard]] Id answers(Id outlook, Id formula) const { return outlooks_[outlook][formula]; }
  /// Two words to a fact.
  [[nodiscard]] Words facts(Id answers) const { return answers_[answers]; }
  [[nodiscard]] std::size_t bytes() const { return outlooks_.bytes() + answers_.bytes(); }

 private:
  Interner outlooks_;
  Interner answers_;
};

}  // namespace tropism::verify
