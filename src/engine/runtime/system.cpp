#include "engine/runtime/system.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/mind/halt.hpp"
#include "engine/runtime/cluster.hpp"
#include "engine/runtime/deadlock.hpp"
#include "engine/runtime/draws.hpp"
#include "engine/runtime/ledger.hpp"
#include "language/compile/settings.hpp"
#include "language/term/print.hpp"

namespace tropism {

System::System(Program& program, Sink& sink, Observer* observer)
    : world_(program, sink), interpreter_(world_), stored_draws_(StoredDraws::of(program)) {
  program.terms.pin_all();
  world_.solver.chance = stored_draws_.get();
  world_.solver.seed = seed_of(program.text.settings);
  world_.solver.is_instance = [this](Term name, Term of) {
    const Agent* agent = world_.find(name);
    return agent != nullptr && agent->rules.of_class != nullptr && of.kind() == Kind::atom &&
           agent->rules.of_class->name == of.text();
  };
  observe(observer);
  if (program.reads_commitments) world_.mirrors.ledger = std::make_shared<Ledger>(world_);
  if (program.placement) world_.cluster = std::make_shared<Cluster>(world_, interpreter_);
}

void System::start() {
  for (const auto& [rules, names, first_number] : world_.program.families) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      heed_halt();
      world_.add_agent(*rules, names[index], world_.terms.integer(first_number + static_cast<std::int64_t>(index)));
    }
  }
  if (world_.mirrors.ledger) world_.mirrors.ledger->publish();
  // All exist by now, for an initial state that addresses `allother`.
  for (const auto& agent : world_.agents) {
    heed_halt();
    if (!agent->is_remote) interpreter_.initialise(*agent);
  }
}

void System::round() {
  if (world_.next_round.empty()) advance_clock();
  ++world_.round;
  run_cycles();
}

bool System::is_settled_before(std::int64_t time) {
  Deadlines& deadlines = world_.clock.deadlines;
  return world_.next_round.empty() && (deadlines.empty() || deadlines.earliest().time >= time);
}

/// A note, or the call to finish, has nothing to do at the start of its round.
template <class Fields>
Receipt System::take(const Fields& input) {
  world_.opens_at_once = !world_.is_scheduled;
  if constexpr (requires { input.at_once; }) world_.opens_at_once |= input.at_once;
  if constexpr (std::same_as<Fields, input::Step>) follow_schedule(input);
  if constexpr (requires { interpreter_.take(input); }) return interpreter_.take(input);
  return {};
}

std::vector<Receipt> System::round(const Arrivals& arrivals) {
  ++world_.round;
  world_.solver.now = world_.clock.now = std::max(world_.clock.now, arrivals.time);
  // In a schedule, and on a cluster's virtual clock, the passing of time is a step of its own.
  const bool ticks_apart = world_.is_scheduled || (world_.cluster && !world_.has_real_clock);
  if (!ticks_apart || (arrivals.inputs.empty() && arrivals.parcels.empty())) meet_deadlines();
  for (const Parcel& parcel : arrivals.parcels) unpack(parcel);
  std::vector<Receipt> receipts;
  bool finishes = false;
  for (const Input& input : arrivals.inputs) {
    finishes = finishes || std::holds_alternative<input::Finish>(input);
    receipts.push_back(std::visit([this](const auto& fields) { return take(fields); }, input));
  }
  world_.is_scheduled ? deliver() : run_cycles();
  if (finishes) finish();
  return receipts;
}

void System::unpack(const Parcel& parcel) try {
  for (Unpacker in(parcel.bytes, world_.terms); !in.at_end(); deliver()) world_.cluster->read(parcel.node, in);
} catch (const SnapshotError&) {
  throw InputError(fmt::format("parcel {} from node {} does not fit this program", parcel.number,
                               world_.placement->nodes.at(parcel.node)));
}

/// One that is set meanwhile for this very moment waits for the next round.
void System::meet_deadlines() {
  Deadlines& deadlines = world_.clock.deadlines;
  const std::uint64_t last = world_.clock.timers_set;
  while (!deadlines.empty() && deadlines.earliest().time <= world_.clock.now &&
         deadlines.earliest().timers.front().serial <= last)
    advance_clock();
}

void System::run_cycles() {
  this_round_.swap(world_.next_round);
  world_.next_round.clear();
  // Those that kept their work are in order already, and come first.
  if (const auto woken = std::ranges::is_sorted_until(this_round_); woken != this_round_.end()) {
    constexpr std::size_t few = 32;
    std::sort(this_round_.size() <= few ? this_round_.begin() : woken, this_round_.end());
    if (this_round_.size() > few) std::ranges::inplace_merge(this_round_, woken);
  }
  for (const std::uint32_t index : this_round_) step(*world_.agents[index]);
  cycles_ += this_round_.size();

  for (Agent* agent : world_.stopping) interpreter_.stop(*agent);
  world_.stopping.clear();
  deliver();
  if (world_.terms.wants_sweep()) sweep();
}

void System::step(Agent& agent) try {
  heed_halt();
  agent.has_work = false;
  if (agent.is_suspended) return;
  if (world_.observer != nullptr) world_.observer->cycle_began(agent);
  if (interpreter_.cycle(agent) && !agent.stopping) world_.wake(agent);
  if (world_.observer != nullptr) world_.observer->cycle_ended(agent);
} catch (Halted& halted) {
  halted.agent = agent.label;
  throw;
}

void System::advance_clock() {
  Due& due = world_.clock.deadlines.earliest();
  world_.solver.now = world_.clock.now = std::max(world_.clock.now, due.time);
  Mailbox notices;
  due.timers.clear_and_dispose([&](const Timer* timer) {
    auto notice = std::make_unique<Mail>(timer->wait != nullptr ? Mail::Kind::waited : Mail::Kind::timeout);
    notice->serial = timer->serial;
    notice->wait = timer->wait;
    if (timer->conversation != nullptr) {
      notice->initiator = timer->conversation->initiator;
      notice->number = timer->conversation->number;
      notice->thread = timer->thread;
    }
    notice->receiver = &timer->agent;
    notices.push(std::move(notice));
  });
  world_.clock.deadlines.erase(due);
  while (std::unique_ptr<Mail> notice = notices.pop()) {
    Agent& receiver = *notice->receiver;
    hand(receiver, std::move(notice));
  }
}

/// An outside party's stand-in reads at once, so that its notices are in the order of the transcript. A schedule has
/// steps for that.
inline void System::hand(Agent& receiver, std::unique_ptr<Mail> mail) {
  receiver.mailbox.push(std::move(mail));
  receiver.is_external && !world_.is_scheduled ? interpreter_.serve(receiver) : world_.wake(receiver);
}

void System::deliver() {
  Ledger* ledger = world_.mirrors.ledger.get();
  Cluster* cluster = world_.cluster.get();
  while (!world_.post.empty() || (cluster != nullptr && cluster->follow_up())) {
    std::unique_ptr<Mail> mail = world_.post.pop();
    if (!mail) continue;
    if (ledger != nullptr) ledger->note(*mail);
    if (mail->receiver == nullptr) mail->receiver = world_.find(mail->receiver_name);
    if (cluster != nullptr && cluster->forward(*mail)) continue;
    if (Agent* receiver = mail->receiver; receiver != nullptr && (!receiver->stopped || world_.is_scheduled)) {
      hand(*receiver, std::move(mail));
    } else if (mail->kind == Mail::Kind::message) {
      turn_away_lost(*mail);
    }
  }
  if (ledger != nullptr && ledger->publish()) ledger->wake_readers();
}

void System::turn_away_lost(const Mail& message) {
  const bool exists = message.receiver != nullptr;
  interpreter_.conversations().turn_away(exists ? EventKind::late : EventKind::violation, message,
                                         exists ? "the receiver has stopped" : "there is no such agent");
}

void System::sweep() {
  ++sweeps_;
  for (const auto& agent : world_.agents) agent->mark(world_.terms, sweeps_);
  for (const Term term : world_.program.held) world_.terms.mark(term);
  world_.callouts.mark();
  if (world_.mirrors.ledger) world_.mirrors.ledger->mark();
  if (world_.cluster) world_.cluster->before_sweep();
  world_.terms.sweep();
}

Tally System::standing_tally() const {
  Tally tally = world_.recorder.tally;
  for (const EventKind kind : {EventKind::unmet, EventKind::deadlock}) tally[kind] -= before_last_end_[kind];
  return tally;
}

void System::finish() {
  before_last_end_ = world_.recorder.tally;
  for (const Rule* expectation : world_.program.expectations) test(*expectation);
  if (!world_.program.classes.classes.empty()) report_deadlocks(world_);
}

std::optional<bool> System::meets(Agent& agent, const Rule& expectation) {
  bool holds = false;
  try {
    const Bindings::Scope scope(world_.bindings);
    if (!world_.bindings.match(expectation.head.agent, world_.bindings.frame(expectation.frame_size), agent.name))
      return std::nullopt;
    // Its own node tests it.
    if (agent.is_remote) return true;
    ask(agent, expectation, [&](const Term* /*frame*/) { return !(holds = true); });
  } catch (const RuleError& error) {
    world_.recorder.rule_error(agent, expectation, error);
  }
  return holds;
}

void System::test(const Rule& expectation) {
  const Sources& sources = world_.program.sources;
  const auto unmet = [&](std::string_view agent, std::string_view why) {
    world_.recorder.note(
        EventKind::unmet, agent,
        fmt::format("{}: {}: {}", sources.place(expectation.span), why, sources.text(expectation.span)));
  };
  bool any = false;
  const auto test_agent = [&](Agent& agent) {
    heed_halt();
    const std::optional<bool> met = meets(agent, expectation);
    any = any || met.has_value();
    if (met == false) unmet(agent.label, "does not hold");
  };
  if (!expectation.head.agent.is_ground()) {
    for (const auto& agent : world_.agents) test_agent(*agent);
  } else if (Agent* agent = world_.find(expectation.head.agent)) {
    test_agent(*agent);
  }
  // In a cluster, the first node speaks for all.
  if (!any && (world_.placement == nullptr || world_.placement->self == 0))
    unmet(to_string(expectation.head.agent), "no agent matches");
}

}  // namespace tropism
