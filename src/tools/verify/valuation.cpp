#include "tools/verify/valuation.hpp"

#include <fmt/core.h>

#include "language/compile/walk.hpp"

namespace tropism::verify {

Valuation::Valuation(Model& model)
    : model_(model),
      sandbox_(model.sandbox),
      program_(sandbox_.program()),
      bindings_(program_.terms),
      solver_(bindings_) {}

/// The answers of all agents become the beliefs of one onlooker, of whom the formula is an ordinary query.
bool Valuation::solve(const StateFormula& formula, Words all_answers) {
  const RuleSet no_rules(program_.languages.front(), {});
  Mind onlooker(no_rules, program_.terms.nil(), {});
  for (const Id answers : all_answers) {
    const Words words = sandbox_.outlooks.facts(answers);
    for (std::size_t at = 0; at < words.size(); at += 2)
      onlooker.facts.add(Space::belief, wide_at<Term>(words, at), onlooker.tick());
  }
  solver_.enter(onlooker);
  const Bindings::Scope scope(bindings_);
  bindings_.reset_work();
  try {
    return solver_.first(formula.query->condition, bindings_.frame(formula.query->frame_size));
  } catch (const RuleError& error) {
    refuse_query(program_, *formula.query, error);
  }
}

bool Valuation::holds(Id formula, StateView state) {
  key_.assign(1, formula);
  for (Id agent = 0; agent < state.agents(); ++agent)
    key_.push_back(sandbox_.outlooks.answers(model_.outlook(state, agent), formula));
  const auto [id, is_new] = situations_.intern(key_);
  if (is_new) truths_.push_back(solve(program_.state_formulas[formula], Words(key_).subspan(1)));
  return truths_[id];
}

bool Valuation::can_tell(StateView state, const Step& step) {
  if (program_.state_formulas.empty()) return false;
  if (!step.moments.empty()) return true;
  for (Id agent = 0; agent < state.agents(); ++agent) {
    if (agent != step.agent && step.scene == state.scene()) continue;
    if (model_.outlook(state, agent) !=
        sandbox_.outlook(step.scene, agent == step.agent ? step.local : state.local(agent)))
      return true;
  }
  return false;
}

const Valuation::Ending& Valuation::ending(Id scene, Id local) {
  const auto [found, is_new] = endings_.try_emplace({scene, local});
  Ending& made = found->second;
  if (!is_new) return made;
  Agent& agent = sandbox_.bench.load(scene, local);
  for (const Rule* expectation : program_.expectations) {
    const std::optional<bool> met = sandbox_.bench.system().meets(agent, *expectation);
    made.concerns.push_back(met.has_value());
    if (met == false && made.unmet.empty()) {
      made.unmet = fmt::format("{}: does not hold of {}: {}", program_.sources.place(expectation->span), agent.label,
                               program_.sources.text(expectation->span));
    }
  }
  return made;
}

std::string Valuation::unmet(StateView state) {
  std::vector<bool> matched(program_.expectations.size());
  for (Id agent = 0; agent < state.agents() && !matched.empty(); ++agent) {
    const Ending& own = ending(state.scene(), state.local(agent));
    if (!own.unmet.empty()) return own.unmet;
    for (std::size_t index = 0; index < matched.size(); ++index) matched[index] = matched[index] || own.concerns[index];
  }
  for (std::size_t index = 0; index < matched.size(); ++index) {
    const Span span = program_.expectations[index]->span;
    if (!matched[index])
      return fmt::format("{}: no agent matches: {}", program_.sources.place(span), program_.sources.text(span));
  }
  return {};
}

std::string Valuation::text_of(StateView state, Id agent, const Debt& debt) {
  const Agent& loaded = sandbox_.bench.load(state.scene(), state.local(agent));
  const std::vector<OpenDebt> debts = debts_of(loaded, sandbox_.bench.system().world());
  return std::ranges::find(debts, debt, &OpenDebt::debt)->text(loaded);
}

std::string Valuation::fault_at_end(StateView state) {
  if (std::string fault = unmet(state); !fault.empty()) return fault;
  for (Id agent = 0; agent < state.agents(); ++agent) {
    if (const std::vector<Debt>& debts = sandbox_[state.local(agent)].debts; !debts.empty())
      return text_of(state, agent, debts.front());
  }
  return {};
}

std::vector<Id> Valuation::agents_meant(const Rule& query, Id scene) {
  const std::vector<Term> names = sandbox_.bench.names(scene);
  std::vector<Id> meant;
  for (Id agent = 0; agent < names.size(); ++agent) {
    for (const Term pattern : members_of(query.head.agent)) {
      const Bindings::Scope scope(bindings_);
      if (bindings_.match(pattern, bindings_.frame(query.frame_size), names[agent])) meant.push_back(agent);
    }
  }
  return meant;
}

}  // namespace tropism::verify
