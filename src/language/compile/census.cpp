#include "language/compile/census.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "language/compile/ranges.hpp"
#include "language/term/print.hpp"

namespace tropism {

Family Census::family(const ast::Agent& agent) {
  Family family;
  const std::size_t room = max_agents - taken_.size();
  Ranges ranges(compilation_, parameters_, bindings_, agent.ranges, "the name of an agent");
  const std::optional<std::uint64_t> count = ranges.count(room);
  std::vector<Slot> slots;
  Patterns patterns(compilation_, parameters_, slots);
  patterns.selfless = "the name of an agent";
  bind_members(patterns.scope, agent.ranges);
  const std::size_t errors = compilation_.diagnostics->all().size();
  const Term pattern = patterns.value(agent.name);
  if (!count || errors != compilation_.diagnostics->all().size() || compilation_.diagnostics->full()) return family;
  if (*count > room) {
    compilation_.error(agent.name.span, fmt::format("a run can have at most {} agents", max_agents),
                       "narrow the range");
    return family;
  }
  Terms& terms = compilation_.program.terms;
  const Symbol* several = terms.symbol("for", static_cast<std::uint32_t>(agent.ranges.size()));
  try {
    ranges.for_each(room, [&](std::span<const Term> values) {
      const Term member = values.size() > 1 ? terms.compound(several, values.data())
                          : values.empty()  ? Term::small(0)
                                            : values.front();
      bindings_.become({}, member);
      bindings_.reset_work();
      family.names.push_back(bindings_.build(pattern, nullptr));
      family.members.push_back(member);
      return claim(family.names.back(), agent);
    });
  } catch (const RuleError& error) {
    compilation_.error(agent.name.span, error.what(), "an agent's name is worked out before the run starts");
  }
  return family;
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
    compilation_.error(
        agent.name.span, fmt::format("agent `{}` is declared twice", brief(name)),
        agent.ranges.size() == 1 && agent.ranges[0].high
            ? "let the name depend on the range's variable, as in `worker(N)`"
            : "let the name depend on each range's variable, as in `worker(N)`, and list no value twice");
  } else {
    compilation_.declared_twice("agent", {brief(name), agent.name.span}, rival->agent->name.span);
  }
  return rival == nullptr;
}

}  // namespace tropism
