#include "engine/logic/stores.hpp"

#include "engine/logic/answers.hpp"

namespace tropism {

Penalties CommitmentStore::penalties() const {
  const auto total = [](const auto& charges) {
    double sum = 0;
    for (const auto& [weight, count] : charges) sum += count == 0 ? 0 : weight * static_cast<double>(count);
    return sum;
  };
  return {total(charges_[0]), total(charges_[1])};
}

CommitmentStore& Stores::store_of(Term agent) {
  CommitmentStore*& store = by_agent_[agent];
  if (store == nullptr) store = &stores_.emplace_back(agent);
  return *store;
}

Stores::Id Stores::same_as(const CommitmentStore& store, const Commitment& made) {
  const auto found = store.by_subject_.find({made.move.sender, made.move.content});
  if (found == store.by_subject_.end()) return 0;
  for (const Id id : found->second) {
    const auto held = store.commitments_.find(id);
    const DialogueMove& old = held != store.commitments_.end() ? held->second.move : store.settled_.at(id).debt.move;
    if (old.performative == made.move.performative && old.content == made.move.content) return id;
  }
  return 0;
}

void Stores::list(CommitmentStore& store, const Commitment& commitment) {
  const DialogueMove& move = commitment.move;
  for (const Term subject : {move.content, subject_of(move.content)})
    store.by_subject_[{move.sender, subject}].insert(commitment.id);
}

void Stores::unlist(CommitmentStore& store, const Commitment& commitment) {
  const DialogueMove& move = commitment.move;
  for (const Term subject : {move.content, subject_of(move.content)})
    erase_from(store.by_subject_, {move.sender, subject}, commitment.id);
}

Term Stores::key_formula(const Commitment& commitment) const {
  return tasks_of(terms_, conclusion_of(terms_, commitment));
}

void Stores::await_content(CommitmentStore& store, const Commitment& debt, bool is_awaited) {
  FormulaIndex& index = debt.is_private ? store.awaited_by_[debt.move.sender] : store.awaited_;
  is_awaited ? index.add(key_formula(debt), debt.id) : index.remove(key_formula(debt), debt.id);
  if (debt.is_private && index.empty()) store.awaited_by_.erase(debt.move.sender);
}

void Stores::mark_unjudged(CommitmentStore& store) {
  if (!std::exchange(store.is_unjudged_, true)) unjudged_.push_back(&store);
}

Commitment& Stores::insert(const Commitment& made, Change why) {
  CommitmentStore& store = store_of(made.holder());
  if (made.kind == Commitment::Kind::claim) store.claims_.add(key_formula(made), made.id);
  if (made.goes_by_content) await_content(store, made, true);
  if (made.is_news) store.news_.add(premise_of(terms_, made), made.id);
  if (made.kind != Commitment::Kind::repetition) list(store, made);
  if (made.is_premise()) {
    const Theory::Handle handle = store.premises_.add(premise_of(terms_, made));
    store.handles_.emplace(made.id, handle);
    store.ids_.emplace(handle, made.id);
    mark_unjudged(store);
  }
  Commitment& held = store.commitments_.emplace(made.id, made).first->second;
  charge(store, held, std::exchange(held.is_charged, false));
  changes_.push_back({why, held});
  return held;
}

Stores::Id Stores::hold(Commitment claim) {
  CommitmentStore& store = store_of(claim.holder());
  const auto old = store.commitments_.find(same_as(store, claim));
  if (old == store.commitments_.end()) {
    claim.id = ++last_id_;
    return insert(claim).id;
  }
  if (!claim.is_news && std::exchange(old->second.is_news, false))
    store.news_.remove(premise_of(terms_, old->second), old->first);
  return old->first;
}

Stores::Id Stores::bind(Commitment debt, Bond bond, Change why) {
  CommitmentStore& store = store_of(debt.holder());
  Id id = same_as(store, debt);
  if (store.settled_.contains(id)) take_settled(store, std::exchange(id, 0));
  if (id == 0) {
    debt.id = id = debt.id != 0 ? debt.id : ++last_id_;
    debt.is_charged = !bond.is_pending;
    insert(debt, why);
  } else if (Commitment& old = store.commitments_.at(id); debt.goes_by_content && !old.goes_by_content) {
    await_content(store, old, true);
    old.goes_by_content = true;
  }
  CommitmentStore::Bonds& bonds = store.bonds_[id];
  if (bond.dealing == 0) {
    if (bonds.loose && !(bond < *bonds.loose)) return id;
    if (bonds.loose) bonds.all.erase(*bonds.loose);
    bonds.loose = bond;
  }
  bonds.all.insert(bond);
  follow_bonds(store, id);
  return id;
}

void Stores::rebind(CommitmentStore& store, Id id, Bond old, Bond bond) {
  store.bonds_.at(id).all.erase(old);
  bind(store.commitments_.at(id), bond);
}

void Stores::unbind(CommitmentStore& store, Id id, Bond bond, Change why, Id claim) {
  std::set<Bond>& bonds = store.bonds_.at(id).all;
  bonds.erase(bond);
  if (bonds.empty()) {
    remove(store, id, why, claim);
  } else {
    follow_bonds(store, id);
  }
}

void Stores::follow_bonds(CommitmentStore& store, Id id) {
  Commitment& debt = store.commitments_.at(id);
  const Bond& first = *store.bonds_.at(id).all.begin();
  debt.move.turn = first.turn;
  debt.move.receiver = first.receiver;
  if (debt.is_charged != first.is_pending) return;
  charge(store, debt, !first.is_pending);
  changes_.push_back({first.is_pending ? Change::deferred : Change::due, debt});
}

std::vector<std::uint64_t> Stores::remove(CommitmentStore& store, Id id, Change why, Id claim) {
  Commitment gone = store.commitments_.extract(id).mapped();
  changes_.push_back({why, gone});
  charge(store, gone, false);
  unlist(store, gone);
  if (gone.kind == Commitment::Kind::claim) store.claims_.remove(key_formula(gone), id);
  if (gone.goes_by_content) await_content(store, gone, false);
  if (gone.is_news) store.news_.remove(premise_of(terms_, gone), id);
  if (gone.is_premise()) {
    const Theory::Handle handle = store.handles_.at(id);
    store.premises_.remove(handle);
    store.handles_.erase(id);
    store.ids_.erase(handle);
    mark_unjudged(store);
  }
  std::vector<std::uint64_t> dealings;
  if (const auto bonds = store.bonds_.find(id); bonds != store.bonds_.end()) {
    for (const Bond& bond : bonds->second.all) {
      if (bond.dealing != 0) dealings.push_back(bond.dealing);
    }
    store.bonds_.erase(bonds);
  }
  if (claim != 0) set_aside(gone, claim);
  return dealings;
}

void Stores::set_aside(Commitment debt, Id claim) {
  CommitmentStore& store = store_of(debt.holder());
  if (const Id old = same_as(store, debt); old != 0) {
    if (!store.settled_.contains(old)) return;
    debt.id = take_settled(store, old).id;
  }
  if (debt.id == 0) debt.id = ++last_id_;
  list(store, debt);
  store.settled_.emplace(debt.id, CommitmentStore::Settled{debt, claim});
  store.settled_by_[claim].insert(debt.id);
}

Commitment Stores::take_settled(CommitmentStore& store, Id id) {
  const auto [debt, claim] = store.settled_.extract(id).mapped();
  erase_from(store.settled_by_, claim, id);
  unlist(store, debt);
  return debt;
}

std::vector<Commitment> Stores::take_settled_by(CommitmentStore& store, Id claim) {
  std::vector<Commitment> debts;
  if (const auto found = store.settled_by_.find(claim); found != store.settled_by_.end()) {
    for (const Id id : CommitmentStore::Ids(found->second)) debts.push_back(take_settled(store, id));
  }
  return debts;
}

Stores::Id Stores::count_repetition(Commitment repetition, Id id) {
  repetition.is_charged = true;
  if (id == 0) {
    repetition.id = ++last_id_;
    return insert(repetition, Change::repeated).id;
  }
  CommitmentStore& store = store_of(repetition.holder());
  Commitment& held = store.commitments_.at(id);
  charge(store, held, false);
  ++held.times;
  charge(store, held, true);
  changes_.push_back({Change::repeated, repetition});
  return id;
}

void Stores::charge(CommitmentStore& store, Commitment& commitment, bool is_charged) {
  if (std::exchange(commitment.is_charged, is_charged) == is_charged) return;
  const auto times = static_cast<std::int64_t>(commitment.times);
  store.charges_.at(commitment.kind >= Commitment::Kind::obligation ? 1 : 0)[commitment.weight] +=
      is_charged ? times : -times;
}

void Stores::judge() {
  while (!unjudged_.empty()) {
    CommitmentStore& store = *unjudged_.back();
    unjudged_.pop_back();
    store.is_unjudged_ = false;
    for (const auto& [handle, is_in_conflict] : store.premises_.take_verdicts()) {
      Commitment& commitment = store.commitments_.at(store.ids_.at(handle));
      if (commitment.is_charged == is_in_conflict) continue;
      charge(store, commitment, is_in_conflict);
      changes_.push_back({is_in_conflict ? Change::contradicted : Change::cleared, commitment});
    }
  }
}

void Stores::mark_stores() const {
  const auto mark_move = [&](const DialogueMove& move) {
    for (const Term term : {move.sender, move.receiver, move.content}) terms_.mark(term);
  };
  for (const CommitmentStore& store : stores_) {
    terms_.mark(store.agent);
    store.premises_.mark(terms_);
    for (const auto& [id, commitment] : store.commitments_) mark_move(commitment.move);
    for (const auto& [id, settled] : store.settled_) mark_move(settled.debt.move);
  }
  for (const CommitmentChange& change : changes_) mark_move(change.commitment.move);
}

}  // namespace tropism
