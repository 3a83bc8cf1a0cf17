// One spelling for each belief: `B(self, X)` is `X`, `B(r, M(r, X))` is `M(r, X)`, `B(r, p & q)` is
// `B(r, p) & B(r, q)`, and `K(r, ~p)` is `K(r, p)`. Terms may hold variables, but no slots.
#pragma once

#include "language/compile/rule_set.hpp"
#include "language/term/bindings.hpp"

namespace tropism {

Term normal_belief(Bindings& bindings, Term term);
/// Also looks under `|`, `->` and `not`.
Term normal_desire(Bindings& bindings, Term term, const RuleSet& rules);

}  // namespace tropism
