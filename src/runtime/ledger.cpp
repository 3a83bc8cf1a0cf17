#include "runtime/ledger.hpp"

#include <fmt/core.h>

#include "term/rule_error.hpp"

namespace tropism {

Ledger::Ledger(World& world) : commitments(world.terms), world_(world) {}

template <class Work>
void Ledger::within_limits(Work work) try {
  work();
} catch (const LimitError& error) {
  world_.recorder.note(EventKind::error, {}, fmt::format("the commitments cannot be worked out: {}", error.what()));
}

void Ledger::note(const Mail& message) {
  const Term receiver = message.receiver != nullptr ? message.receiver->name : message.receiver_name;
  within_limits([&] {
    commitments.play({message.serial, message.sender->name, receiver, message.performative, message.content,
                      message.sender->rules.language, mix(mix(0, message.conversation()), message.thread)});
  });
}

bool Ledger::publish() {
  within_limits([&] { commitments.judge(); });
  const std::vector<CommitmentChange> changes = commitments.take_changes();
  const std::size_t known = penalties_.size();
  penalties_.resize(world_.agents.size());
  for (const CommitmentChange& change : changes) {
    show_change(change);
    if (const Agent* holder = world_.find(change.commitment.holder())) show_penalties(*holder);
  }
  const auto newcomers = std::span(world_.agents).subspan(known);
  for (const auto& agent : newcomers) show_penalties(*agent);
  for (const auto& agent : newcomers) {
    if (agent->rules.reads.has(Space::commitment)) add_reader(*agent);
  }
  return !changes.empty() || !newcomers.empty();
}

void Ledger::wake_readers() {
  for (Agent* reader : readers_) {
    if (reader->rules.reads.has(Space::commitment) && !reader->stopped) world_.wake(*reader);
  }
}

void Ledger::add_reader(Agent& agent) {
  readers_.push_back(&agent);
  for (std::size_t index = 0; index < penalties_.size(); ++index)
    agent.facts.add(Space::commitment, penalties_[index], index);
  for (const CommitmentStore& store : commitments.stores()) {
    for (const auto& [id, commitment] : store.commitments()) {
      agent.facts.add(Space::commitment, fact_of(commitment, false), id);
      if (commitment.kind == Commitment::Kind::claim && commitment.is_charged)
        agent.facts.add(Space::commitment, fact_of(commitment, true), id);
    }
  }
}

Term Ledger::fact_of(const Commitment& commitment, bool is_violation) {
  Terms& terms = world_.terms;
  const DialogueMove& move = commitment.move;
  if (commitment.kind == Commitment::Kind::obligation)
    return terms.wrap(terms.symbol("obliged", 4), {move.receiver, move.sender, move.performative, move.content});
  return terms.wrap(terms.symbol(is_violation ? "violated" : "committed", 3),
                    {move.sender, move.performative, move.content});
}

void Ledger::show_change(const CommitmentChange& change) {
  using enum CommitmentChange::Kind;
  const auto& [kind, commitment] = change;
  if (kind == added || kind == contradicted) return show(fact_of(commitment, kind == contradicted), commitment.id);
  if (kind != cleared) hide(fact_of(commitment, false));
  if (commitment.kind == Commitment::Kind::claim) hide(fact_of(commitment, true));
}

void Ledger::show_penalties(const Agent& agent) {
  Terms& terms = world_.terms;
  const auto [honesty, cooperation] = commitments.store_of(agent.name).penalties();
  const Term fact = terms.wrap(terms.symbol("penalty", 3), {agent.name, terms.real(honesty), terms.real(cooperation)});
  const Term old = std::exchange(penalties_[agent.index], fact);
  if (old == fact) return;
  if (old) hide(old);
  show(fact, agent.index);
}

void Ledger::show(Term fact, std::uint64_t rank) {
  for (Agent* reader : readers_) reader->facts.add(Space::commitment, fact, rank);
}

void Ledger::hide(Term fact) {
  for (Agent* reader : readers_) {
    if (Fact* found = reader->facts.find(Space::commitment, fact)) reader->facts.remove(*found);
  }
}

void Ledger::mark() const {
  commitments.mark();
  for (const Term fact : penalties_) world_.terms.mark(fact);
}

}  // namespace tropism
