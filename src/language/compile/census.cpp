#include "language/compile/census.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "language/term/print.hpp"

namespace tropism {

Family Census::family(const ast::Agent& agent) {
  Family family;
  std::vector<Slot> slots;
  Patterns patterns(compilation_, parameters_, slots);
  patterns.selfless = "the name of an agent";
  const std::size_t errors = compilation_.diagnostics->all().size();
  std::int64_t last = 0;
  if (agent.range) {
    family.first_number = limit(patterns, agent.range->low);
    last = limit(patterns, agent.range->high);
    patterns.scope[agent.range->variable.text] = {Term::member_number(), Bound::yes};
  }
  const Term pattern = patterns.value(agent.name);
  const bool is_faulty = errors != compilation_.diagnostics->all().size() || compilation_.diagnostics->full();
  if (is_faulty || last < family.first_number) return family;
  const std::uint64_t span = static_cast<std::uint64_t>(last) - static_cast<std::uint64_t>(family.first_number);
  if (span >= max_agents - taken_.size()) {
    compilation_.error(agent.name.span, fmt::format("a run can have at most {} agents", max_agents),
                       "narrow the range");
    return family;
  }
  try {
    for (std::uint64_t offset = 0; offset <= span; ++offset) {
      bindings_.become({}, compilation_.program.terms.integer(family.first_number + static_cast<std::int64_t>(offset)));
      bindings_.reset_work();
      family.names.push_back(bindings_.build(pattern, nullptr));
      if (!claim(family.names.back(), agent)) break;
    }
  } catch (const RuleError& error) {
    compilation_.error(agent.name.span, error.what(), "an agent's name is worked out before the run starts");
  }
  return family;
}

std::int64_t Census::limit(Patterns& patterns, const ast::Expr& expr) const {
  const Term value = patterns.constant(expr);
  if (value.kind() == Kind::integer) return value.integer();
  compilation_.error(expr.span, fmt::format("the limit of a range must be an integer, not {}", brief(value)),
                     "write it as `for N in 1..10`");
  return 0;
}

bool Census::claim(Term name, const ast::Agent& agent) {
  if (name.sense() == Sense::cons || name.sense() == Sense::nil) {
    compilation_.error(agent.name.span, "a list cannot name an agent",
                       "a list of names addresses several agents at once");
    return false;
  }
  if (name.kind() == Kind::atom && name.text() == "allother") {
    compilation_.error(agent.name.span, "`allother` cannot name an agent", "as a receiver, it means every other agent");
    return false;
  }
  const auto* rival = taken_.find(key_of(name), [&](const Claim& claim) { return claim.name == name; });
  if (rival == nullptr) {
    taken_.insert(key_of(name), {name, &agent});
  } else if (rival->agent == &agent) {
    compilation_.error(agent.name.span, fmt::format("agent `{}` is declared twice", brief(name)),
                       "let the name depend on the range's variable, as in `worker(N)`");
  } else {
    compilation_.declared_twice("agent", {brief(name), agent.name.span}, rival->agent->name.span);
  }
  return rival == nullptr;
}

}  // namespace tropism
