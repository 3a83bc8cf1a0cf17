#include "engine/runtime/ledger.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/errors.hpp"
#include "language/protocol/reply.hpp"
#include "language/term/arithmetic.hpp"

namespace tropism {

Ledger::Ledger(World& world) : commitments(world.bindings, world.program.is_first_edition), world_(world) {}

template <class Work>
void Ledger::within_limits(Work work) try {
  work();
} catch (const LimitError& error) {
  world_.recorder.note(EventKind::error, {}, fmt::format("the commitments cannot be worked out: {}", error.what()));
}

std::uint64_t Ledger::thread_of(const Mail& message) { return mix(mix(0, message.conversation()), message.thread); }

bool Ledger::is_turned_away(const Mail& opening, Term receiver) const {
  const Agent* agent = world_.find(receiver);
  if (agent == nullptr || agent->rules.language == opening.sender->rules.language) return false;
  const Protocol* version = agent->rules.language->protocol(opening.protocol->name);
  return version == nullptr ||
         reply(world_.bindings, version->start(), Role::initiator, opening.performative, opening.content).state ==
             nullptr;
}

void Ledger::note(const Mail& mail) {
  const Term receiver = mail.receiver != nullptr ? mail.receiver->name : mail.receiver_name;
  if (mail.kind == Mail::Kind::broken) within_limits([&] { commitments.break_off(thread_of(mail), receiver); });
  if (mail.kind != Mail::Kind::message) return;
  within_limits([&] {
    commitments.play({.turn = mail.serial,
                      .sender = mail.sender->name,
                      .receiver = receiver,
                      .performative = mail.performative,
                      .content = mail.content,
                      .language = mail.sender->rules.language,
                      .thread = thread_of(mail),
                      .protocol = mail.protocol,
                      .role = mail.sender == mail.initiator ? Role::initiator : Role::participant,
                      .opens = mail.opens,
                      .wants_reply = !mail.opens || !is_turned_away(mail, receiver)});
  });
}

Speakers Ledger::speakers() const {
  return {[this](Term name) { return world_.find(name)->index + 1; },
          [this](std::uint64_t number) {
            Unpacker::require(number > 0 && number <= world_.agents.size());
            const Agent& agent = *world_.agents[number - 1];
            return Speakers::Speaker{agent.name, agent.rules.language};
          }};
}

void Ledger::load(Unpacker& in) {
  commitments.load(in, speakers());
  publish();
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
  const auto newcomers = world_.agents.since(known);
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
      if (commitment.kind == Commitment::Kind::repetition) continue;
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
  if (commitment.kind == Commitment::Kind::repetition || kind == due || kind == deferred) return;
  if (kind == added || kind == revived || kind == contradicted)
    return show(fact_of(commitment, kind == contradicted), commitment.id);
  if (kind != cleared) hide(fact_of(commitment, false));
  if (commitment.kind == Commitment::Kind::claim) hide(fact_of(commitment, true));
}

void Ledger::show_penalties(const Agent& agent) {
  Terms& terms = world_.terms;
  const auto [honesty, cooperation] = commitments.store_of(agent.name).penalties();
  const auto amount = [&](double value) {
    if (std::isinf(value)) return terms.atom(infinite_name);
    // Three times 0.1 is to be 0.3, as an audit prints it.
    const bool rounds = value != std::floor(value) && !world_.program.is_first_edition;
    return terms.real(rounds ? std::stod(fmt::format("{:.15g}", value)) : value);
  };
  const Term fact = terms.wrap(terms.symbol("penalty", 3), {agent.name, amount(honesty), amount(cooperation)});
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
