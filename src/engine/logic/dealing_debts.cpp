// What a move does to the debts of its thread.
#include "engine/logic/answers.hpp"
#include "engine/logic/dealings.hpp"
#include "engine/logic/turns.hpp"

namespace tropism {

void Dealings::set_due(Debts& debts, bool is_due) {
  if (debts.all.empty() || std::exchange(debts.is_due, is_due) == is_due) return;
  for (auto& [store, id, bond] : debts.all) {
    const Bond old = bond;
    bond.is_pending = !is_due;
    stores_.rebind(*store, id, old, bond);
  }
}

void Dealings::release(Debts& debts, Change why, Id claim) {
  for (const auto& [store, id, bond] : std::exchange(debts, {}).all) stores_.unbind(*store, id, bond, why, claim);
}

/// The turn has been used up by something that is no answer.
void Dealings::leave_to_content(const Dealing::Debt& debt) {
  Commitment loose = debt.store->commitments_.at(debt.id);
  loose.goes_by_content = true;
  stores_.bind(loose, {false, debt.bond.turn, 0, debt.bond.receiver});
  stores_.unbind(*debt.store, debt.id, debt.bond, Change::released, 0);
}

void Dealings::settle_own(const Step& step, const Said& said) {
  using enum Commitment::Kind;
  const Language& language = *step.dealing->language;
  const State& to = *step.to.state;
  Debts& directives = step.dealing->side(step.role).directives;
  Debts& promises = step.dealing->side(step.role).promises;
  const auto is = [&](Commitment::Kind kind) { return said.made != nullptr && said.made->kind == kind; };
  if (said.act.reading == Reading::retraction) release(promises, Change::retracted);
  if (is(promise) && !promises.is_due) release(promises, Change::replaced);
  if (is(promise) ? must_report(language, to, step.role) : must_reply(language, to, step.role)) return;
  if (is(obligation) && to.outcome == Outcome::none) {
    // It has asked something in return, and waits.
    set_due(directives, false);
    return set_due(promises, false);
  }
  const bool is_premise = is(claim) && said.made->is_premise();
  const bool is_plain_answer = is_premise && said.act.reading != Reading::denial && to.outcome == Outcome::success;
  std::erase_if(directives.all, [&](const Dealing::Debt& debt) {
    const Commitment& asked = debt.store->commitments_.at(debt.id);
    const bool is_evaded = !said.is_consistent || (asked.reading == Reading::question && is_plain_answer &&
                                                   !says_whether(terms_, *said.made, asked));
    if (is_evaded) leave_to_content(debt);
    return is_evaded;
  });
  const Id by = is(claim) ? said.made->id : 0;
  release(directives, Change::discharged, by);
  if (!promises.is_due && to.outcome == Outcome::none) return;
  if (!said.is_consistent) {
    for (const Dealing::Debt& debt : std::exchange(promises, {}).all) leave_to_content(debt);
  }
  release(promises, is_premise ? Change::discharged : Change::released, by);
}

void Dealings::settle_peers(const Step& step, const Said& said) {
  Dealing& dealing = *step.dealing;
  Dealing::Side& peer = dealing.side(other(step.role));
  const State& now = *dealing.standing.state;
  const bool is_off = calls_off(*step.from.state, step.role, said.act);
  if (is_off && now.ended) release(peer.directives);
  // An offer also lapses when its maker is called on for a new one.
  if (peer.promises.is_due
          ? is_off && now.ended
          : !peer.promises.all.empty() && (is_off || may_offer(*dealing.language, now, other(step.role))))
    release(peer.promises);
}

bool Dealings::add_debt(const Step& step, const Commitment& made, bool is_needless) {
  Dealing& dealing = *step.dealing;
  const Language& language = *dealing.language;
  const State& to = *step.to.state;
  const bool is_promise = made.kind == Commitment::Kind::promise;
  const bool has_no_protocol = dealing.protocol->is_no_protocol;
  const Role debtor = is_promise ? step.role : other(step.role);
  if (made.reading == Reading::strict || made.reading == Reading::challenge || is_free(language, to)) return false;
  // The protocol has no place to meet this. Only a promise that stands alone, or takes up a directive, outlasts it.
  if (to.ended && !has_no_protocol)
    return !is_promise || to.outcome != Outcome::success || !(step.is_called_for || made.move.opens);
  if (to.ended) return false;
  if (is_feed(language, to, debtor) || dealing.standing.state->ended) return true;
  const bool is_at_rest = to.outcome != Outcome::none;
  if (is_at_rest && !has_no_protocol) return false;

  Commitment debt = made;
  debt.goes_by_content = is_at_rest || static_cast<bool>(dealing.topic);
  if (is_at_rest && is_needless) return true;
  Debts& debts = is_promise ? dealing.side(debtor).promises : dealing.side(debtor).directives;
  const bool is_covered = !is_promise && dealing.side(debtor).promises.is_due;
  if (debts.all.empty()) {
    debts.is_due = is_at_rest || (is_promise ? must_report(language, to, debtor) && !dealing.condition
                                             : must_reply(language, to, debtor) && !is_covered);
  }
  const Bond bond{!debts.is_due, made.move.turn, dealing.key, made.move.receiver};
  CommitmentStore& store = stores_.store_of(debt.holder());
  const Id same = Stores::same_as(store, debt);
  if (store.bonds_.contains(same) && std::ranges::find(debts.all, same, &Dealing::Debt::id) != debts.all.end())
    return true;
  debts.all.push_back({&store, stores_.bind(debt, bond), bond});
  return true;
}

/// A promise stands in for the directives that it took up, so that to agree never costs more than to say nothing.
void Dealings::review(Dealing& dealing, Role role) {
  const Language& language = *dealing.language;
  const State& now = *dealing.standing.state;
  Debts& directives = dealing.side(role).directives;
  Debts& promises = dealing.side(role).promises;
  if (!promises.all.empty() && !dealing.condition && must_report(language, now, role)) set_due(promises, true);
  if (directives.all.empty()) return;
  if (!promises.all.empty() && (dealing.condition || (promises.is_due && !dealing.topic))) {
    set_due(directives, false);
  } else if (must_reply(language, now, role)) {
    set_due(directives, true);
  }
}

}  // namespace tropism
