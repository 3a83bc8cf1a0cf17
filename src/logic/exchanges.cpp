// Following each thread through its protocol.
#include "logic/exchanges.hpp"

#include "logic/answers.hpp"
#include "logic/turns.hpp"
#include "protocol/reply.hpp"

namespace tropism {

Exchange* Exchanges::find(std::uint64_t key) {
  const auto found = all_.find(key);
  return found == all_.end() ? nullptr : &found->second;
}

Exchange& Exchanges::add(Exchange exchange) {
  Exchange& added = all_.emplace(exchange.key, std::move(exchange)).first->second;
  if (added.condition) {
    for (const Exchange::Side& side : added.sides)
      stores_.store_of(side.agent).conditions_.add(added.condition, added.key);
  }
  if (added.topic) {
    added.serial = ++last_serial_;
    for (const std::uint64_t group : groups_of(added.sides[0].agent, added.sides[1].agent, added.dialogue))
      groups_[group].emplace(added.serial, &added);
  }
  return added;
}

Exchange& Exchanges::open(const DialogueMove& move, const Performative& act, const Protocol& protocol,
                          std::uint64_t key) {
  Exchange made{.key = key,
                .language = move.language,
                .protocol = &protocol,
                .standing = protocol.start(),
                .sides = {{{move.sender}, {move.receiver}}}};
  if (&protocol != move.protocol) {
    made.topic = move.content;
    made.dialogue = move.dialogue;
  }
  const Term condition = act.reading == Reading::conditional ? condition_of(move.content) : Term{};
  const auto has_claimed = [&](const Exchange::Side& side) {
    const CommitmentStore& store = stores_.store_of(side.agent);
    return std::ranges::any_of(store.claims_.near(tasks_of(terms_, condition)), [&](Id id) {
      const Commitment& claim = store.commitments_.at(id);
      return claim.is_premise() && is_consistent(terms_, claim) && entails(conclusion_of(terms_, claim), condition);
    });
  };
  if (condition && !entails(terms_.truth(), condition) && std::ranges::none_of(made.sides, has_claimed))
    made.condition = condition;
  return add(std::move(made));
}

/// What is still owed in it stays as it is.
void Exchanges::close(Exchange& exchange) {
  for (const Debts* debts : exchange.debts()) {
    for (const auto& [store, id, bond] : debts->all)
      stores_.rebind(*store, id, bond, {bond.is_pending, bond.turn, 0, bond.receiver});
  }
  meet_condition(exchange);
  if (exchange.topic) {
    for (const std::uint64_t group : groups_of(exchange.sides[0].agent, exchange.sides[1].agent, exchange.dialogue))
      erase_from(groups_, group, exchange.serial);
  }
  all_.erase(all_.find(exchange.key));
}

void Exchanges::meet_condition(Exchange& exchange) {
  if (!exchange.condition) return;
  for (const Exchange::Side& side : exchange.sides)
    stores_.store_of(side.agent).conditions_.remove(exchange.condition, exchange.key);
  exchange.condition = {};
}

Exchanges::Step Exchanges::step_in(Exchange& exchange, Role role, const DialogueMove& move) {
  constexpr int most_timeouts = 8;
  const Language& language = *exchange.language;
  Step step{.exchange = &exchange, .role = role, .is_ruled = true};
  const auto fits = [&](Standing from) {
    step.from = from;
    step.to = reply(bindings_, from, role, move.performative, move.content);
    return step.to.state != nullptr;
  };
  Standing from = exchange.standing;
  for (int passed = 0; passed <= most_timeouts && from.state != nullptr && !fits(from); ++passed)
    from = expiry(bindings_, from);
  if (step.to.state == nullptr && exchange.overtaken.state != nullptr) step.is_crossing = fits(exchange.overtaken);
  if (step.to.state == nullptr) {
    step.is_news = !is_free(language, *exchange.standing.state);
    return step;
  }
  const State& state = *step.from.state;
  const Exchange::Side& side = exchange.side(role);
  const bool feeds = is_feed(language, state, role);
  step.is_called_for = feeds || !side.directives.all.empty() || !side.promises.all.empty();
  if (&state == exchange.protocol->start().state) {
    // An opening brings news if the protocol is one of updates, in which that act may come again.
    step.is_news = !exchange.protocol->is_no_protocol && !exchange.protocol->only_opens_with(move.performative) &&
                   !is_free(language, *step.to.state);
  } else {
    step.is_news = step.is_called_for || must_reply(language, state, role);
  }
  return step;
}

Exchanges::Step Exchanges::locate(const DialogueMove& move, const Performative& act) {
  Exchange* known = find(move.thread);
  // The model checker uses the number of a conversation again once it is over.
  if (known != nullptr && move.opens) close(*known);
  if (is_free(*move.language, *move.protocol)) return {};
  if (!move.opens) {
    if (known != nullptr && !known->topic) return step_in(*known, move.role, move);
    return {.role = move.role, .is_ruled = true, .is_news = !move.protocol->is_no_protocol, .is_called_for = true};
  }
  if (move.protocol->is_no_protocol) {
    const Standing to = reply(bindings_, move.protocol->start(), Role::initiator, move.performative, move.content);
    if (to.state == nullptr || to.state->ended) {
      const Step step = continued(move, act);
      return step.exchange != nullptr ? step : implied(move, act);
    }
  }
  return step_in(open(move, act, *move.protocol, move.thread), Role::initiator, move);
}

bool Exchanges::take(const Step& step, const Said& said, bool is_needless) {
  if (step.to.state == nullptr) return step.is_ruled;
  Exchange& exchange = *step.exchange;
  const Role peer = other(step.role);
  if (step.is_crossing) {
    exchange.overtaken = step.to;
    if (step.to.state->ended) exchange.standing = step.to;
  } else {
    const Standing before = std::exchange(exchange.standing, step.to);
    const Exchange::Side& side = exchange.side(peer);
    if (side.directives.all.empty() && side.promises.all.empty()) {
      exchange.overtaken = {};
    } else if (must_reply(*exchange.language, *before.state, peer)) {
      exchange.overtaken = before;
    }
  }
  // With no protocol, nobody has undertaken to confirm a cancel.
  if (exchange.topic && said.act.reading == Reading::retraction) exchange.standing = exchange.protocol->broken();
  settle_own(step, said);
  settle_peers(step, said);
  const bool is_bound = said.made != nullptr && said.made->is_debt() && add_debt(step, *said.made, is_needless);
  for (const Role role : {Role::initiator, Role::participant}) review(exchange, role);
  if (exchange.standing.state->ended) {
    for (Debts* debts : exchange.debts()) {
      if (!debts->is_due) release(*debts);
    }
    // It is kept while a reply that crossed its end could settle something.
    prune({exchange.key});
  }
  return is_bound;
}

void Exchanges::hear(const Commitment& claim) {
  const FormulaIndex& conditions = stores_.store_of(claim.holder()).conditions_;
  if (conditions.empty() || !claim.is_premise()) return;
  const Term said = conclusion_of(terms_, claim);
  std::vector<Exchange*> met;
  for (const std::uint64_t key : conditions.near(said)) {
    if (entails(said, find(key)->condition)) met.push_back(find(key));
  }
  for (Exchange* exchange : met) {
    meet_condition(*exchange);
    review(*exchange, Role::participant);
  }
}

void Exchanges::break_off(std::uint64_t thread, Term debtor) {
  Exchange* exchange = find(thread);
  if (exchange == nullptr) return;
  for (Exchange::Side& side : exchange->sides) {
    for (Debts* debts : {&side.directives, &side.promises}) {
      if (!debtor || side.agent == debtor || (!debts->is_due && !side.promises.is_due)) release(*debts);
    }
  }
  close(*exchange);
}

void Exchanges::prune(const std::vector<std::uint64_t>& keys) {
  for (const std::uint64_t key : keys) {
    Exchange* exchange = find(key);
    if (exchange == nullptr) continue;
    bool has_debts = false;
    for (Debts* debts : exchange->debts()) {
      std::erase_if(debts->all, [](const Exchange::Debt& debt) { return !debt.store->bonds_.contains(debt.id); });
      debts->is_due = debts->is_due && !debts->all.empty();
      has_debts = has_debts || !debts->all.empty();
    }
    if (!has_debts && (exchange->topic || exchange->standing.state->ended)) close(*exchange);
  }
}

std::vector<std::uint64_t> Exchanges::waiting() const {
  std::vector<std::uint64_t> keys;
  for (const auto& [key, exchange] : all_) {
    if (exchange.condition && !exchange.topic) keys.push_back(key);
  }
  std::ranges::sort(keys);
  return keys;
}

void Exchanges::mark() const {
  for (const auto& [key, exchange] : all_) {
    for (const Term term : {exchange.standing.term, exchange.overtaken.term, exchange.condition, exchange.topic})
      terms_.mark(term);
  }
}

}  // namespace tropism
