#include "engine/runtime/system.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "engine/mind/halt.hpp"
#include "engine/runtime/cluster_site.hpp"
#include "engine/runtime/deadlock.hpp"
#include "engine/runtime/draws.hpp"
#include "engine/runtime/inputs.hpp"
#include "engine/runtime/ledger.hpp"
#include "engine/runtime/scheduled_site.hpp"
#include "engine/runtime/shuffle.hpp"
#include "language/term/print.hpp"

namespace tropism {

std::unique_ptr<Site> usual_site(Interpreter& interpreter) {
  const Program& program = interpreter.world().program;
  if (program.placement) return std::make_unique<ClusterSite>(interpreter, *program.placement);
  if (program.is_scheduled()) return std::make_unique<ScheduledSite>(interpreter);
  return std::make_unique<LocalSite>(interpreter);
}

System::System(Program& program, Sink& sink, Observer* observer, const SiteMaker& make_site)
    : world_(program, sink),
      interpreter_(world_),
      stored_draws_(StoredDraws::of(program)),
      is_shuffled_(std::ranges::count(program.text.settings, shuffle_setting) > 0) {
  program.terms.pin_all();
  world_.solver.chance = stored_draws_.get();
  world_.site = make_site(interpreter_);
  observe(observer);
  if (program.reads_commitments) world_.mirrors.ledger = std::make_shared<Ledger>(world_);
}

void System::start() {
  for (const Family& family : world_.program.families) {
    if (family.rules->environment) world_.add_agent(*family.rules, family.rules->environment, {});
  }
  for (const auto& [rules, names, members] : world_.program.families) {
    if (rules->environment) continue;
    for (std::size_t index = 0; index < names.size(); ++index) {
      heed_halt();
      world_.add_agent(*rules, names[index], members[index]);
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

std::vector<Receipt> System::round(const Arrivals& arrivals) {
  ++world_.round;
  world_.solver.now = world_.clock.now = std::max(world_.clock.now, arrivals.time);
  Site& site = *world_.site;
  if (!site.ticks_apart() || (arrivals.inputs.empty() && arrivals.parcels.empty())) meet_deadlines();
  for (const Parcel& parcel : arrivals.parcels) site.unpack(parcel);
  std::vector<Receipt> receipts;
  bool finishes = false;
  for (const Input& input : arrivals.inputs) {
    finishes = finishes || std::holds_alternative<input::Finish>(input);
    site.heed(input);
    receipts.push_back(std::visit([this](const auto& fields) { return take(interpreter_, fields); }, input));
  }
  site.is_scheduled() ? site.deliver() : run_cycles();
  if (finishes) finish();
  return receipts;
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
  if (is_shuffled_) {
    shuffle_turns(world_, this_round_);
  } else if (const auto woken = std::ranges::is_sorted_until(this_round_); woken != this_round_.end()) {
    // Those that kept their work are in order already, and come first.
    constexpr std::size_t few = 32;
    std::sort(this_round_.size() <= few ? this_round_.begin() : woken, this_round_.end());
    if (this_round_.size() > few) std::ranges::inplace_merge(this_round_, woken);
  }
  for (const std::uint32_t index : this_round_) interpreter_.step(*world_.agents[index]);
  cycles_ += this_round_.size();

  for (Agent* agent : world_.stopping) interpreter_.stop(*agent);
  world_.stopping.clear();
  world_.site->deliver();
  if (world_.terms.wants_sweep()) sweep();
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
    world_.site->hand(receiver, std::move(notice));
  }
}

void System::sweep() {
  assert(world_.in_transit.empty());
  ++sweeps_;
  for (const auto& agent : world_.agents) agent->mark(world_.terms, sweeps_);
  for (const Term term : world_.program.held) world_.terms.mark(term);
  world_.callouts.mark();
  interpreter_.perception().mark();
  if (world_.mirrors.ledger) world_.mirrors.ledger->mark();
  world_.site->mark();
  world_.terms.sweep();
}

void System::take_up_sides(bool are_reported) {
  for (const auto& agent : world_.agents) {
    agent->conversations.for_each([&](Conversation* conversation) {
      const Claim* claim = world_.arbiter.find(*conversation);
      for (Thread& thread : conversation->threads) {
        thread.reported =
            thread.standing.state != conversation->protocol->start().state || (claim != nullptr && claim->was_parked);
        if (!are_reported && thread.reported && !thread.has_ended())
          world_.recorder.moved(*agent, *conversation, thread);
      }
    });
  }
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
    view().ask(agent, expectation, [&](const Term* /*frame*/) { return !(holds = true); });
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
    for (const auto& agent : world_.agents) {
      if (!agent->rules.environment) test_agent(*agent);
    }
  } else if (Agent* agent = world_.find(expectation.head.agent)) {
    test_agent(*agent);
  }
  // In a cluster, the first node speaks for all.
  if (!any && (!world_.program.placement || world_.program.placement->self == 0))
    unmet(to_string(expectation.head.agent), "no agent matches");
}

}  // namespace tropism
