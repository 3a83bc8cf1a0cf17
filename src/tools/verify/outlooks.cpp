#include "tools/verify/outlooks.hpp"

#include <fmt/core.h>

#include "base/setting.hpp"

namespace tropism::verify {
namespace {

void append_answers(System& system, Agent& agent, const MindTest& test, std::vector<Id>& facts) try {
  World& world = system.world();
  TermSet seen;
  system.view().ask(agent, *test.query, [&](const Term* frame) {
    std::vector<Term> args{agent.name};
    for (const Id slot : test.query->named) {
      const Term value = world.bindings.settled(frame[slot]);
      args.push_back(value.is_ground() ? value : world.terms.nil());
    }
    const Term fact = world.terms.intern(test.functor, args.data(), false);
    if (seen.insert(fact)) append_wide(facts, fact);
    return !test.query->named.empty();
  });
} catch (const RuleError& error) {
  refuse_query(system.world().program, *test.query, error);
}

}  // namespace

void refuse_query(const Program& program, const Rule& query, const RuleError& error) {
  throw InputError(fmt::format("{}: in {}: {}", program.sources.place(query.span), query.title(), error.what()));
}

Id Outlooks::of(System& system, Agent& agent) {
  World& world = system.world();
  const Setting<const Rule*> asking(world.solver.acting, nullptr);
  const std::int64_t work = world.bindings.work_left();
  std::vector<Id> outlook;
  std::vector<Id> facts;
  for (const StateFormula& formula : world.program.state_formulas) {
    facts.clear();
    for (const MindTest& test : formula.tests) append_answers(system, agent, test, facts);
    outlook.push_back(answers_(facts));
  }
  world.bindings.exchange_work(work);
  return outlooks_(outlook);
}

}  // namespace tropism::verify
