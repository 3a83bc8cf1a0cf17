// Following each thread through its protocol.
#include "engine/logic/dealings.hpp"

#include "engine/logic/answers.hpp"
#include "engine/logic/turns.hpp"
#include "language/protocol/reply.hpp"

namespace tropism {

Dealing* Dealings::find(std::uint64_t key) {
  const auto found = all_.find(key);
  return found == all_.end() ? nullptr : &found->second;
}

Dealing& Dealings::add(Dealing dealing) {
  Dealing& added = all_.emplace(dealing.key, std::move(dealing)).first->second;
  if (added.condition) {
    for (const Dealing::Side& side : added.sides)
      stores_.store_of(side.agent).conditions_.add(added.condition, added.key);
  }
  if (added.topic) {
    added.serial = ++last_serial_;
    for (const std::uint64_t group : groups_of(added.sides[0].agent, added.sides[1].agent, added.dialogue))
      groups_[group].emplace(added.serial, &added);
  }
  return added;
}

Dealing& Dealings::open(const DialogueMove& move, const Performative& act, const Protocol& protocol,
                        std::uint64_t key) {
  Dealing made{.key = key,
               .language = move.language,
               .protocol = &protocol,
               .standing = protocol.start(),
               .sides = {{{move.sender}, {move.receiver}}}};
  if (&protocol != move.protocol) {
    made.topic = move.content;
    made.dialogue = move.dialogue;
  }
  const Term condition = act.reading == Reading::conditional ? condition_of(move.content) : Term{};
  const auto has_claimed = [&](const Dealing::Side& side) {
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
void Dealings::close(Dealing& dealing) {
  for (const Debts* debts : dealing.debts()) {
    for (const auto& [store, id, bond] : debts->all)
      stores_.rebind(*store, id, bond, {bond.is_pending, bond.turn, 0, bond.receiver});
  }
  meet_condition(dealing);
  if (dealing.topic) {
    for (const std::uint64_t group : groups_of(dealing.sides[0].agent, dealing.sides[1].agent, dealing.dialogue))
      erase_from(groups_, group, dealing.serial);
  }
  all_.erase(all_.find(dealing.key));
}

void Dealings::meet_condition(Dealing& dealing) {
  if (!dealing.condition) return;
  for (const Dealing::Side& side : dealing.sides)
    stores_.store_of(side.agent).conditions_.remove(dealing.condition, dealing.key);
  dealing.condition = {};
}

Dealings::Step Dealings::step_in(Dealing& dealing, Role role, const DialogueMove& move) {
  constexpr int most_timeouts = 8;
  const Language& language = *dealing.language;
  Step step{.dealing = &dealing, .role = role, .is_ruled = true};
  const auto fits = [&](Standing from) {
    step.from = from;
    step.to = reply(bindings_, from, role, move.performative, move.content);
    return step.to.state != nullptr;
  };
  Standing from = dealing.standing;
  for (int passed = 0; passed <= most_timeouts && from.state != nullptr && !fits(from); ++passed)
    from = expiry(bindings_, from);
  if (step.to.state == nullptr && dealing.overtaken.state != nullptr) step.is_crossing = fits(dealing.overtaken);
  if (step.to.state == nullptr) {
    step.is_news = !is_free(language, *dealing.standing.state);
    return step;
  }
  const State& state = *step.from.state;
  const Dealing::Side& side = dealing.side(role);
  const bool feeds = is_feed(language, state, role);
  step.is_called_for = feeds || !side.directives.all.empty() || !side.promises.all.empty();
  if (&state == dealing.protocol->start().state) {
    // An opening brings news if the protocol is one of updates, in which that act may come again.
    step.is_news = !dealing.protocol->is_no_protocol && !dealing.protocol->only_opens_with(move.performative) &&
                   !is_free(language, *step.to.state);
  } else {
    step.is_news = step.is_called_for || must_reply(language, state, role);
  }
  return step;
}

Dealings::Step Dealings::locate(const DialogueMove& move, const Performative& act) {
  Dealing* known = find(move.thread);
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
      return step.dealing != nullptr ? step : implied(move, act);
    }
  }
  return step_in(open(move, act, *move.protocol, move.thread), Role::initiator, move);
}

bool Dealings::take(const Step& step, const Said& said, bool is_needless) {
  if (step.to.state == nullptr) return step.is_ruled;
  Dealing& dealing = *step.dealing;
  const Role peer = other(step.role);
  if (step.is_crossing) {
    dealing.overtaken = step.to;
    if (step.to.state->ended) dealing.standing = step.to;
  } else {
    const Standing before = std::exchange(dealing.standing, step.to);
    const Dealing::Side& side = dealing.side(peer);
    if (side.directives.all.empty() && side.promises.all.empty()) {
      dealing.overtaken = {};
    } else if (must_reply(*dealing.language, *before.state, peer)) {
      dealing.overtaken = before;
    }
  }
  // With no protocol, nobody has undertaken to confirm a cancel.
  if (dealing.topic && said.act.reading == Reading::retraction) dealing.standing = dealing.protocol->broken();
  settle_own(step, said);
  settle_peers(step, said);
  const bool is_bound = said.made != nullptr && said.made->is_debt() && add_debt(step, *said.made, is_needless);
  for (const Role role : {Role::initiator, Role::participant}) review(dealing, role);
  if (dealing.standing.state->ended) {
    for (Debts* debts : dealing.debts()) {
      if (!debts->is_due) release(*debts);
    }
    // It is kept while a reply that crossed its end could settle something.
    prune({dealing.key});
  }
  return is_bound;
}

void Dealings::hear(const Commitment& claim) {
  const FormulaIndex& conditions = stores_.store_of(claim.holder()).conditions_;
  if (conditions.empty() || !claim.is_premise()) return;
  const Term said = conclusion_of(terms_, claim);
  std::vector<Dealing*> met;
  for (const std::uint64_t key : conditions.near(said)) {
    if (entails(said, find(key)->condition)) met.push_back(find(key));
  }
  for (Dealing* dealing : met) {
    meet_condition(*dealing);
    review(*dealing, Role::participant);
  }
}

void Dealings::break_off(std::uint64_t thread, Term debtor) {
  Dealing* dealing = find(thread);
  if (dealing == nullptr) return;
  for (Dealing::Side& side : dealing->sides) {
    for (Debts* debts : {&side.directives, &side.promises}) {
      if (!debtor || side.agent == debtor || (!debts->is_due && !side.promises.is_due)) release(*debts);
    }
  }
  close(*dealing);
}

void Dealings::prune(const std::vector<std::uint64_t>& keys) {
  for (const std::uint64_t key : keys) {
    Dealing* dealing = find(key);
    if (dealing == nullptr) continue;
    bool has_debts = false;
    for (Debts* debts : dealing->debts()) {
      std::erase_if(debts->all, [](const Dealing::Debt& debt) { return !debt.store->bonds_.contains(debt.id); });
      debts->is_due = debts->is_due && !debts->all.empty();
      has_debts = has_debts || !debts->all.empty();
    }
    if (!has_debts && (dealing->topic || dealing->standing.state->ended)) close(*dealing);
  }
}

std::vector<std::uint64_t> Dealings::waiting() const {
  std::vector<std::uint64_t> keys;
  for (const auto& [key, dealing] : all_) {
    if (dealing.condition && !dealing.topic) keys.push_back(key);
  }
  std::ranges::sort(keys);
  return keys;
}

void Dealings::mark() const {
  for (const auto& [key, dealing] : all_) {
    for (const Term term : {dealing.standing.term, dealing.overtaken.term, dealing.condition, dealing.topic})
      terms_.mark(term);
  }
}

}  // namespace tropism
