#include "logic/commitments.hpp"

#include "logic/satisfiability.hpp"
#include "term/functions.hpp"

namespace tropism {
namespace {

using Change = CommitmentChange::Kind;

bool is_constant(Term formula) {
  return junction_of({formula}).kind != Junction::Kind::literal &&
         (!satisfy(std::array{Signed{formula}}) || !satisfy(std::array{Signed{formula, false}}));
}

std::optional<Commitment> commitment_of(const DialogueMove& move) {
  using enum Commitment::Kind;
  constexpr std::array kinds{claim, obligation, promise, claim};
  const std::vector<Performative>& acts = move.language->performatives;
  const auto act = std::ranges::find(acts, move.performative, &Performative::name);
  if (act == acts.end()) return std::nullopt;
  const auto category =
      static_cast<std::size_t>(std::ranges::find(charged_categories, act->category) - charged_categories.begin());
  if (category == kinds.size()) return std::nullopt;
  Commitment made{.move = move,
                  .kind = kinds.at(category),
                  .reading = act->reading,
                  .weight = move.language->penalties.at(category)};
  if (made.reading == Reading::challenge) made.kind = obligation;
  if (made.reading == Reading::refusal || made.reading == Reading::denial) made.kind = claim;
  return made;
}

bool is_premise(const Commitment& commitment) {
  return commitment.kind == Commitment::Kind::claim && commitment.reading != Reading::refusal;
}

template <class Map>
void erase_from(Map& map, const typename Map::key_type& key, std::uint64_t id) {
  const auto found = map.find(key);
  if (found != map.end() && found->second.erase(id) > 0 && found->second.empty()) map.erase(found);
}

}  // namespace

void CommitmentStore::Index::add(Term formula, std::uint64_t id) {
  if (is_constant(formula)) constant.insert(id);
  for_each_literal({formula}, [&](Signed literal) { by_atom[literal.formula].insert(id); });
}

void CommitmentStore::Index::remove(Term formula, std::uint64_t id) {
  constant.erase(id);
  for_each_literal({formula}, [&](Signed literal) { erase_from(by_atom, literal.formula, id); });
}

std::vector<std::uint64_t> CommitmentStore::Index::near(Term formula) const {
  std::vector<std::uint64_t> found(constant.begin(), constant.end());
  if (by_atom.empty()) return found;
  if (is_constant(formula)) {
    for (const auto& [atom, ids] : by_atom) found.insert(found.end(), ids.begin(), ids.end());
  }
  for_each_literal({formula}, [&](Signed literal) {
    if (const auto ids = by_atom.find(literal.formula); ids != by_atom.end())
      found.insert(found.end(), ids->second.begin(), ids->second.end());
  });
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

Penalties CommitmentStore::penalties() const {
  const auto total = [](const auto& charges) {
    double sum = 0;
    for (const auto& [weight, count] : charges) sum += weight * static_cast<double>(count);
    return sum;
  };
  return {total(charges_[0]), total(charges_[1])};
}

Commitments::Commitments(Terms& terms) : terms_(terms) {}

CommitmentStore& Commitments::store_of(Term agent) {
  CommitmentStore*& store = by_agent_[agent];
  if (store == nullptr) store = &stores_.emplace_back(agent);
  return *store;
}

bool Commitments::is_argument(Term content) {
  return content.arity() == 2 && content.functor()->name() == "argument" && is_whole_list(content.arg(0));
}

Term Commitments::conclusion_of(const Commitment& commitment) const {
  const Term subject = subject_of(commitment.move.content);
  return commitment.reading == Reading::denial ? terms_.complement(subject) : subject;
}

bool Commitments::settles(const Commitment& claim, const Commitment& awaited) const {
  const Term said = conclusion_of(claim);
  const Term wanted = conclusion_of(awaited);
  if (awaited.reading == Reading::challenge)
    return is_premise(claim) && is_argument(claim.move.content) && entails(said, wanted);
  if (awaited.kind == Commitment::Kind::promise) return is_premise(claim) && entails(said, wanted);
  return entails(said, wanted) || !satisfy(std::array{Signed{said}, Signed{wanted}});
}

void Commitments::play(const DialogueMove& move) {
  store_of(move.sender);
  store_of(move.receiver);
  const auto asked = just_asked.extract(move.thread);
  const std::optional<Commitment> made = commitment_of(move);
  if (!made) return;
  if (made->reading == Reading::retraction) return retract(move);
  made->kind == Commitment::Kind::claim ? claim(*made, asked ? asked.mapped() : 0) : await(*made);
}

void Commitments::claim(const Commitment& made, std::uint64_t asked) {
  CommitmentStore& store = store_of(made.holder());
  std::vector<std::uint64_t> settled = store.awaited_.near(conclusion_of(made));
  std::erase_if(settled, [&](std::uint64_t id) { return !settles(made, store.commitments_.at(id)); });
  // A refusal often gives a reason, and does not repeat what it refuses.
  if (made.reading == Reading::refusal && settled.empty()) {
    const auto last = store.commitments_.find(asked);
    if (last != store.commitments_.end() && last->second.reading != Reading::challenge) settled.push_back(asked);
  }
  add_if_new(made);
  for (const std::uint64_t id : settled) remove(store, id, Change::discharged);
}

void Commitments::await(const Commitment& made) {
  const CommitmentStore& store = store_of(made.holder());
  const auto has_settled = [&](std::uint64_t id) { return settles(store.commitments_.at(id), made); };
  if (std::ranges::any_of(store.claims_.near(conclusion_of(made)), has_settled)) return;
  const std::uint64_t id = add_if_new(made);
  if (made.kind == Commitment::Kind::obligation) just_asked[made.move.thread] = id;
}

void Commitments::retract(const DialogueMove& move) {
  for (const Term holder : {move.sender, move.receiver}) {
    CommitmentStore& store = store_of(holder);
    const auto found = store.by_subject_.find({move.sender, move.content});
    if (found == store.by_subject_.end()) continue;
    for (const std::uint64_t id : CommitmentStore::Ids(found->second)) remove(store, id, Change::retracted);
  }
}

/// A store is a set of moves, so to say a thing twice, or to several, commits once.
std::uint64_t Commitments::add_if_new(Commitment made) {
  const CommitmentStore& store = store_of(made.holder());
  if (const auto found = store.by_subject_.find({made.move.sender, made.move.content});
      found != store.by_subject_.end()) {
    for (const std::uint64_t id : found->second) {
      const DialogueMove& old = store.commitments_.at(id).move;
      if (old.performative == made.move.performative && old.content == made.move.content) return id;
    }
  }
  made.id = ++last_id;
  add(made);
  return made.id;
}

bool Commitments::restore(std::uint64_t id, const DialogueMove& move) {
  std::optional<Commitment> made = commitment_of(move);
  if (!made || store_of(made->holder()).commitments_.contains(id)) return false;
  made->id = id;
  add(*made);
  return true;
}

void Commitments::add(Commitment made) {
  CommitmentStore& store = store_of(made.holder());
  const Term content = made.move.content;
  const bool is_claim = made.kind == Commitment::Kind::claim;
  const Term premise = conclusion_of(made);
  (is_claim ? store.claims_ : store.awaited_).add(premise, made.id);
  for (const Term subject : {content, subject_of(content)})
    store.by_subject_[{made.move.sender, subject}].insert(made.id);
  if (is_premise(made)) {
    std::vector<Term> parts = is_argument(content) ? elements_of(content.arg(0)) : std::vector<Term>{};
    // Joined in pairs, so that a long support does not make a deep term.
    parts.push_back(premise);
    for (std::size_t index = 0; index + 1 < parts.size(); index += 2)
      parts.push_back(terms_.wrap(terms_.symbol(Sense::conjunction), {parts[index], parts[index + 1]}));
    const Theory::Handle handle = store.premises_.add(parts.back());
    store.handles_.emplace(made.id, handle);
    store.ids_.emplace(handle, made.id);
    if (!std::exchange(store.is_unjudged_, true)) unjudged_.push_back(&store);
  }
  charge(store, made, !is_claim);
  store.commitments_.emplace(made.id, made);
  changes_.push_back({Change::added, made});
}

void Commitments::remove(CommitmentStore& store, std::uint64_t id, Change why) {
  Commitment gone = store.commitments_.extract(id).mapped();
  changes_.push_back({why, gone});
  charge(store, gone, false);
  (gone.kind == Commitment::Kind::claim ? store.claims_ : store.awaited_).remove(conclusion_of(gone), id);
  for (const Term subject : {gone.move.content, subject_of(gone.move.content)})
    erase_from(store.by_subject_, {gone.move.sender, subject}, id);
  if (!is_premise(gone)) return;
  const Theory::Handle handle = store.handles_.at(id);
  store.premises_.remove(handle);
  store.handles_.erase(id);
  store.ids_.erase(handle);
  if (!std::exchange(store.is_unjudged_, true)) unjudged_.push_back(&store);
}

void Commitments::charge(CommitmentStore& store, Commitment& commitment, bool is_charged) {
  if (std::exchange(commitment.is_charged, is_charged) == is_charged) return;
  store.charges_.at(commitment.kind == Commitment::Kind::obligation ? 1 : 0)[commitment.weight] += is_charged ? 1 : -1;
}

void Commitments::judge() {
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

void Commitments::mark() const {
  const auto mark_move = [&](const DialogueMove& move) {
    for (const Term term : {move.sender, move.receiver, move.content}) terms_.mark(term);
  };
  for (const CommitmentStore& store : stores_) {
    terms_.mark(store.agent);
    store.premises_.mark(terms_);
    for (const auto& [id, commitment] : store.commitments_) mark_move(commitment.move);
  }
  for (const CommitmentChange& change : changes_) mark_move(change.commitment.move);
}

}  // namespace tropism
