#include "engine/runtime/local_site.hpp"

#include "engine/runtime/knowledge.hpp"
#include "engine/runtime/ledger.hpp"

namespace tropism {
namespace {

bool holds_in(Solver& solver, Agent& agent, Term belief) {
  Mind& asker = solver.mind();
  solver.enter(agent);
  try {
    const bool holds = solver.holds(belief);
    solver.enter(asker);
    return holds;
  } catch (const RuleError&) {
    solver.enter(asker);
    throw;
  }
}

}  // namespace

void LocalSite::deliver() {
  interpreter_.perception().refresh();
  Ledger* ledger = world_.mirrors.ledger.get();
  while (!world_.in_transit.empty() || follow_up()) {
    std::unique_ptr<Mail> mail = world_.in_transit.pop();
    if (!mail) continue;
    if (ledger != nullptr) ledger->note(*mail);
    if (mail->receiver == nullptr) mail->receiver = world_.find(mail->receiver_name);
    route(std::move(mail));
  }
  if (ledger != nullptr && ledger->publish()) ledger->wake_readers();
}

void LocalSite::route(std::unique_ptr<Mail> mail) {
  if (Agent* receiver = mail->receiver; receiver != nullptr && !receiver->stopped) {
    LocalSite::hand(*receiver, std::move(mail));
  } else if (mail->kind == Mail::Kind::message) {
    turn_away_lost(*mail);
  }
}

/// An outside party's stand-in reads at once, so that its letters are in the order of the transcript.
void LocalSite::hand(Agent& receiver, std::unique_ptr<Mail> mail) {
  if (mail->kind == Mail::Kind::errand) return interpreter_.take_errand(receiver, *mail);
  receiver.mailbox.push(std::move(mail));
  receiver.is_external ? interpreter_.serve(receiver) : world_.wake(receiver);
}

void LocalSite::turn_away_lost(const Mail& message) {
  const bool exists = message.receiver != nullptr;
  interpreter_.conversations().turn_away(exists ? EventKind::late : EventKind::violation, message,
                                         exists ? "the receiver has stopped" : "there is no such agent");
}

Claim& LocalSite::enter(Conversation& conversation) {
  Claim& claim = world_.arbiter.add(conversation);
  world_.arbiter.line_up(claim);
  return claim;
}

void LocalSite::admit(Claim& claim, bool may_lag) {
  if (claim.waits > 0) {
    const Conversation& ahead = *Arbiter::obstacle(claim).second->conversation;
    claim.ahead_initiator = ahead.initiator;
    claim.ahead_number = ahead.number;
  } else if (may_lag) {
    let_in(claim);
  } else {
    claim.stage = Claim::Stage::ongoing;
  }
}

void LocalSite::release(Claim& claim) {
  for (Claim* promoted : world_.arbiter.release(claim)) let_in(*promoted);
}

void LocalSite::let_in(Claim& claim) {
  claim.stage = Claim::Stage::admitted;
  interpreter_.conversations().send_admission(*claim.conversation);
}

/// One run can only show that the formula is true now.
bool LocalSite::knows(Agent& /*sender*/, Term formula) {
  return is_true_of_system(formula, [&](Term name, Term belief) {
    const auto holds = [&](const auto& agent) { return agent != nullptr && holds_in(world_.solver, *agent, belief); };
    return name ? holds(world_.find(name)) : std::ranges::any_of(world_.agents, holds);
  });
}

}  // namespace tropism
