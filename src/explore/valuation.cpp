#include "explore/valuation.hpp"

#include <fmt/core.h>

#include <bit>

#include "protocol/reply.hpp"
#include "term/print.hpp"

namespace tropism::explore {
namespace {

using Halves = std::array<Id, 2>;

std::string owed_by(const Agent& agent) {
  for (const Conversation* conversation : agent.live_conversations()) {
    for (const Thread& thread : conversation->threads) {
      const State& state = *thread.standing.state;
      if (thread.has_ended() || state.outcome != Outcome::none) continue;
      const std::string_view protocol = conversation->protocol->name.text();
      if (&state == conversation->protocol->start().state)
        return fmt::format("{}'s {} with {} is held for ever", agent.label, protocol, brief(thread.peer));
      // Where both may speak, as when the initiator may cancel, it is the participant that owes.
      const Role owing = thread.has_turn(Role::participant) ? Role::participant : Role::initiator;
      const bool is_own = owing == conversation->role;
      return fmt::format("{} owes {} a reply in {} ({}): {}", is_own ? agent.label : brief(thread.peer),
                         is_own ? brief(thread.peer) : agent.label, protocol, brief(thread.standing.term),
                         allowed_replies(state, owing));
    }
  }
  return {};
}

}  // namespace

Valuation::Valuation(Sandbox& sandbox)
    : sandbox_(sandbox), program_(sandbox.program()), bindings_(program_.terms), solver_(bindings_) {}

void Valuation::refuse(const Rule& rule, const RuleError& error) const {
  throw InputError(fmt::format("{}: in {}: {}", program_.sources.place(rule.span), rule.title(), error.what()));
}

Id Valuation::answers(Id formula, Id roster, Id local) {
  const auto [id, is_new] = asked_.intern(std::array{formula, roster, local});
  if (!is_new) return answers_[id];
  std::vector<Id> facts;
  sandbox_.visit(roster, local, [&](System& system, Agent& agent) {
    for (const MindTest& test : program_.state_formulas[formula].tests) {
      TermSet seen;
      const auto note = [&](const Term* frame) {
        std::vector<Term> args{agent.name};
        for (const Id slot : test.query->named) {
          const Term value = system.world().bindings.settled(frame[slot]);
          args.push_back(value.is_ground() ? value : program_.terms.nil());
        }
        const Term fact = program_.terms.intern(test.functor, args.data(), false);
        if (seen.insert(fact)) std::ranges::copy(std::bit_cast<Halves>(fact), std::back_inserter(facts));
        return true;
      };
      try {
        system.ask(agent, *test.query, note);
      } catch (const RuleError& error) {
        refuse(*test.query, error);
      }
    }
  });
  return answers_.emplace_back(fact_sets_(facts));
}

/// The answers of all agents become the beliefs of one onlooker, of whom the formula is an ordinary query.
bool Valuation::solve(const StateFormula& formula, Words all_answers) {
  const RuleSet no_rules(program_.languages.front(), {});
  Mind onlooker(no_rules, program_.terms.nil(), {});
  for (const Id set : all_answers) {
    const Words words = fact_sets_[set];
    for (std::size_t at = 0; at < words.size(); at += 2)
      onlooker.facts.add(Space::belief, std::bit_cast<Term>(Halves{words[at], words[at + 1]}), onlooker.tick());
  }
  solver_.enter(onlooker);
  const Bindings::Scope scope(bindings_);
  bindings_.reset_work();
  try {
    return solver_.first(formula.query->condition, bindings_.frame(formula.query->frame_size));
  } catch (const RuleError& error) {
    refuse(*formula.query, error);
  }
}

bool Valuation::holds(Id formula, StateView state) {
  key_.assign(1, formula);
  for (Id agent = 0; agent < state.agents(); ++agent)
    key_.push_back(answers(formula, state.roster(), state.local(agent)));
  const auto [id, is_new] = situations_.intern(key_);
  if (is_new) truths_.push_back(solve(program_.state_formulas[formula], Words(key_).subspan(1)));
  return truths_[id];
}

bool Valuation::can_tell(Id roster, Id before, Id after) {
  for (Id formula = 0; formula < program_.state_formulas.size(); ++formula) {
    if (answers(formula, roster, before) != answers(formula, roster, after)) return true;
  }
  return false;
}

const Valuation::Ending& Valuation::ending(Id roster, Id local) {
  const auto [found, is_new] = endings_.try_emplace({roster, local});
  Ending& made = found->second;
  if (!is_new) return made;
  sandbox_.visit(roster, local, [&](System& system, Agent& agent) {
    made.owed = owed_by(agent);
    for (const Rule* expectation : program_.expectations) {
      const std::optional<bool> met = system.meets(agent, *expectation);
      made.concerns.push_back(met.has_value());
      if (met == false && made.unmet.empty()) {
        made.unmet = fmt::format("{}: does not hold of {}: {}", program_.sources.place(expectation->span), agent.label,
                                 program_.sources.text(expectation->span));
      }
    }
  });
  return made;
}

std::string Valuation::fault_at_end(StateView state) {
  std::vector<bool> matched(program_.expectations.size());
  const std::string* owed = nullptr;
  for (Id agent = 0; agent < state.agents(); ++agent) {
    const Ending& own = ending(state.roster(), state.local(agent));
    if (!own.unmet.empty()) return own.unmet;
    if (owed == nullptr && !own.owed.empty()) owed = &own.owed;
    for (std::size_t index = 0; index < matched.size(); ++index) matched[index] = matched[index] || own.concerns[index];
  }
  for (std::size_t index = 0; index < matched.size(); ++index) {
    const Span span = program_.expectations[index]->span;
    if (!matched[index])
      return fmt::format("{}: no agent matches: {}", program_.sources.place(span), program_.sources.text(span));
  }
  return owed == nullptr ? std::string() : *owed;
}

}  // namespace tropism::explore
