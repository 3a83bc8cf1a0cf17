// The predicates that a rule set tests, and those that its text makes true.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "language/compile/rule_set.hpp"
#include "language/term/terms.hpp"

namespace tropism::check {

/// `p`, `~p` or `DONE(p)`, with any arguments.
struct Predicate {
  Sense form = Sense::plain;
  std::string name;
  std::size_t arity = 0;

  auto operator<=>(const Predicate&) const = default;
  /// As `stock(_, _)`.
  [[nodiscard]] std::string text() const;
};

/// None for a variable, a formula, or a belief about another mind.
std::optional<Predicate> predicate_of(Term literal);

/// With `anything` for each argument.
Term sketch_of(const Predicate& predicate, Terms& terms, Term anything);
/// For a predicate that is tested, and never true.
std::string hint_for(const Predicate& tested, const std::set<Predicate>& stated);

struct Test {
  Predicate predicate;
  Span span;
};

std::vector<Test> tests_in(const RuleSet& rules);
/// By a fact, a knowledge rule, an action or an effect, whether or not that ever runs.
std::set<Predicate> stated_in(const RuleSet& rules);
/// The same as patterns, with those that are only a variable.
std::vector<Term> statements_in(const RuleSet& rules, Terms& terms);

}  // namespace tropism::check
