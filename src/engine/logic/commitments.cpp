#include "engine/logic/commitments.hpp"

#include "engine/logic/answers.hpp"

namespace tropism {
namespace {

/// That a task is not done is only so until it is.
bool is_not_yet(Term content) { return content.sense() == Sense::complement && content.arg(0).sense() == Sense::done; }

}  // namespace

Commitments::Commitments(Bindings& bindings, bool is_first_edition)
    : Stores(bindings.terms()), dealings_(*this, bindings), is_first_edition_(is_first_edition) {}

std::optional<Commitment> Commitments::commitment_of(const DialogueMove& move, const Performative& act) const {
  using enum Commitment::Kind;
  if (act.category == "expressive" || act.reading == Reading::retraction) return std::nullopt;
  Commitment made{.move = move, .weight = act.penalty, .reading = act.reading};
  if (act.reading == Reading::refusal || act.reading == Reading::denial) return made;
  if (act.category == "commissive") made.kind = promise;
  if (act.category == "directive" || act.reading == Reading::challenge) made.kind = obligation;
  made.is_private = made.kind == obligation && !is_first_edition_ && !is_for_another(move.content) &&
                    Dealings::implied_protocol(*move.language, act) != nullptr;
  return made;
}

void Commitments::play(const DialogueMove& move) {
  store_of(move.sender);
  store_of(move.receiver);
  const std::uint64_t dialogue = move.dialogue != 0 ? move.dialogue : move.thread;
  const auto asked = just_asked_.extract(dialogue);
  const Performative* act = move.language->performative(move.performative);
  if (act == nullptr) return;
  const Dealings::Step step = is_first_edition_ ? Dealings::Step{} : dealings_.locate(move, *act);
  std::optional<Commitment> made = commitment_of(move, *act);
  if (made && made->kind == Commitment::Kind::obligation && !move.wants_reply && !is_first_edition_) made.reset();

  bool is_called_for = step.is_called_for || (!move.opens && step.moves_on());
  if (!made) {
    dealings_.take(step, {*act, nullptr, true}, false);
    if (act->reading == Reading::retraction && act->category != "expressive") retract(move, step);
  } else if (made->is_debt()) {
    const Id id = play_debt(*made, *act, step);
    if (id != 0 && made->kind == Commitment::Kind::obligation) just_asked_[dialogue] = id;
  } else {
    const bool is_sound = is_first_edition_ || is_consistent(terms_, *made);
    store_claim(*made, is_sound, step.is_news);
    // In a protocol, a refusal only echoes what it refuses.
    dealings_.take(step, {*act, &*made, is_sound || !made->is_premise()}, false);
    is_called_for = discharge(*made, is_sound, asked ? asked.mapped() : 0) || is_called_for;
  }
  if (move.language->repetition_penalty > 0) note_repetition(move, is_called_for);
}

Commitments::Id Commitments::play_debt(const Commitment& debt, const Performative& act, const Dealings::Step& step) {
  const bool is_left_to_content = act.reading == Reading::strict || act.reading == Reading::challenge;
  const bool may_go_by_content = !step.is_ruled || is_left_to_content || debt.move.protocol->is_no_protocol;
  const Id answer = may_go_by_content ? answer_to(debt, false) : 0;
  if (dealings_.take(step, {act, &debt, true}, answer != 0) && !is_left_to_content) return 0;
  return await(debt, may_go_by_content ? answer : answer_to(debt, false), Change::added);
}

void Commitments::store_claim(Commitment& claim, bool is_consistent, bool is_called_for) {
  claim.is_news = is_consistent && !is_first_edition_ && claim.is_premise() && claim.reading != Reading::strict &&
                  (is_called_for || claim.reading == Reading::news || is_not_yet(claim.move.content));
  if (claim.is_news) replace_news(claim);
  claim.id = hold(claim);
}

/// Any conflict among pieces of news runs through a pair of opposed literals, so none is left.
void Commitments::replace_news(const Commitment& news) {
  CommitmentStore& store = store_of(news.holder());
  for (const Id id : store.news_.opposed(premise_of(terms_, news))) {
    const DialogueMove& old = store.commitments_.at(id).move;
    if (old.performative == news.move.performative && old.content == news.move.content) continue;
    take_settled_by(store, id);
    remove(store, id, Change::replaced);
  }
}

bool Commitments::discharge(const Commitment& claim, bool is_consistent, Id asked) {
  CommitmentStore& store = store_of(claim.holder());
  std::vector<Id> settled;
  if (is_consistent) {
    dealings_.hear(claim);
    if (!store.awaited_.empty()) settled = store.awaited_.near(key_formula(claim));
    if (const auto own = store.awaited_by_.find(claim.move.receiver); own != store.awaited_by_.end()) {
      std::ranges::copy(own->second.near(key_formula(claim)), std::back_inserter(settled));
      std::ranges::sort(settled);
    }
  }
  std::erase_if(settled, [&](Id id) {
    const Commitment& debt = store.commitments_.at(id);
    return !settles(terms_, claim, debt) && (is_first_edition_ || !reports_on(terms_, claim, debt));
  });
  // A refusal often gives a reason, and does not repeat what it refuses.
  if (claim.reading == Reading::refusal && settled.empty()) {
    const auto last = store.commitments_.find(asked);
    if (last != store.commitments_.end() && last->second.is_debt() && last->second.reading != Reading::challenge &&
        (is_consistent || last->second.move.content == claim.move.content))
      settled.push_back(asked);
  }
  for (const Id id : settled) {
    if (!dealings_.settle_only_with_hearer(store, id, claim))
      dealings_.prune(remove(store, id, Change::discharged, is_first_edition_ ? 0 : claim.id));
  }
  return !settled.empty();
}

Commitments::Id Commitments::answer_to(const Commitment& debt, bool counts_reports) {
  const CommitmentStore& store = store_of(debt.holder());
  for (const Id id : store.claims_.near(key_formula(debt))) {
    const Commitment& claim = store.commitments_.at(id);
    if ((is_first_edition_ || is_consistent(terms_, claim)) &&
        (settles(terms_, claim, debt) || (counts_reports && reports_on(terms_, claim, debt))))
      return id;
  }
  return 0;
}

Commitments::Id Commitments::await(Commitment debt, Id answer, Change why) {
  debt.goes_by_content = true;
  if (answer == 0) return bind(debt, {false, debt.move.turn, 0, debt.move.receiver}, why);
  if (!is_first_edition_) set_aside(debt, answer);
  return 0;
}

/// Where a claim has kept a promise in the same words, it is the claim that is taken back.
void Commitments::withdraw_settled(CommitmentStore& store, const CommitmentStore::Ids& targets) {
  const bool has_claim = std::ranges::any_of(targets, [&](Id id) {
    const auto held = store.commitments_.find(id);
    return held != store.commitments_.end() && held->second.is_premise() && is_consistent(terms_, held->second);
  });
  for (const Id id : targets) {
    if (!has_claim && store.settled_.contains(id)) take_settled(store, id);
  }
}

void Commitments::retract(const DialogueMove& move, const Dealings::Step& step) {
  // Such a retraction says that things have changed, or that a thread is off, and not that an answer was false.
  const bool lets_news_go = step.is_news || (step.is_ruled && step.role == Role::initiator);
  std::vector<Commitment> revived;
  for (const Term holder : {move.sender, move.receiver}) {
    CommitmentStore& store = store_of(holder);
    const auto found = store.by_subject_.find({move.sender, move.content});
    if (found == store.by_subject_.end()) continue;
    const CommitmentStore::Ids targets = found->second;
    withdraw_settled(store, targets);
    for (const Id id : targets) {
      const auto held = store.commitments_.find(id);
      if (held == store.commitments_.end()) continue;
      const Commitment& target = held->second;
      // What a protocol holds is given up in its own thread. Only an asker can also let go from outside.
      if (target.is_debt() && !target.goes_by_content && (step.is_ruled || target.kind == Commitment::Kind::promise))
        continue;
      const std::vector<Commitment> debts = take_settled_by(store, id);
      if (!lets_news_go || (target.is_premise() && !target.is_news))
        revived.insert(revived.end(), debts.begin(), debts.end());
      dealings_.prune(remove(store, id, Change::retracted));
    }
  }
  for (const Commitment& debt : revived) await(debt, answer_to(debt, true), Change::revived);
}

void Commitments::note_repetition(const DialogueMove& move, bool is_called_for) {
  const auto [said, is_first] = said_.emplace(move.key(), 0);
  if (is_first || is_called_for) return;
  said->second = count_repetition(
      {.move = move, .weight = move.language->repetition_penalty, .kind = Commitment::Kind::repetition}, said->second);
}

void Commitments::mark() const {
  mark_stores();
  dealings_.mark();
}

}  // namespace tropism
