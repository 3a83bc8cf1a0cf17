#include "tools/verify/sandbox.hpp"

#include <fmt/core.h>

#include "base/setting.hpp"
#include "engine/logic/formula.hpp"
#include "engine/runtime/inputs.hpp"
#include "engine/runtime/knowledge.hpp"
#include "engine/runtime/ledger.hpp"
#include "language/term/functions.hpp"

namespace tropism::verify {
namespace {

enum Asked : std::uint8_t { of_belief, of_outlook, of_publishing, of_waking, of_time, of_expiry, of_percepts };

std::vector<std::uint64_t> serials_of(const Agent& agent) {
  std::vector<std::uint64_t> serials;
  std::ranges::transform(pending_timers(agent), std::back_inserter(serials), &Timer::serial);
  return serials;
}

TimerChange change_of_timers(const Agent& agent, const std::vector<std::uint64_t>& before, std::int64_t now) {
  TimerChange change;
  for (const Timer* timer : pending_timers(agent)) {
    const auto old = std::ranges::find(before, timer->serial);
    old == before.end() ? change.set.push_back(timer->deadline - now)
                        : change.kept.push_back(static_cast<Id>(old - before.begin()));
  }
  return change;
}

bool has_new_claim(const Local& before, const Local& after) {
  return !after.claims.empty() && std::ranges::find(before.claims, after.claims.back()) == before.claims.end();
}

}  // namespace

Sandbox::Sandbox(Program& program, Inboxes& inboxes, ExtraState extra_state, bool keeps_deadlines)
    : bench(
          program, *this, [this](World& world) { prepare(world); }, extra_state, keeps_deadlines),
      dice(program.terms, seed_of(program.text.settings)),
      program_(program),
      inboxes_(inboxes) {
  wants_messages = false;
}

void Sandbox::prepare(World& world) {
  world.solver.chance = &dice;
  world.solver.keeps_lists_whole = true;
  if (!program_.state_formulas.empty()) world.observer = this;
  bench.site().note_need = [this](Term formula) { note_need(formula); };
}

std::size_t Sandbox::bytes() const {
  return bench.bytes() + outlooks.bytes() + cues_.bytes() + questions_.bytes() + (steps_.size() * 2 * sizeof(Step));
}

template <class Work>
Id Sandbox::remembered(Work work) {
  const auto [id, is_new] = questions_.intern(key_);
  if (is_new) {
    answers_.push_back(none);
    const Id answer = work();
    answers_[id] = answer;
  }
  return answers_[id];
}

void Sandbox::record(const Event& event) {
  if (!is_fault(event.kind) || !step_.fault.empty()) return;
  step_.fault = fmt::format("{} at {}: {}", event.kind == EventKind::error ? "rule error" : name_of(event.kind),
                            event.agent, event.text);
}

Id Sandbox::look_at(Agent& agent) {
  const Setting<bool> asking(dice.is_rolling, false);
  return outlooks.of(bench.system(), agent);
}

void Sandbox::in_sight(Agent& agent) {
  const World& world = bench.system().world();
  // A statement of a class is one move, whatever rules it is made of.
  if (&agent != stepping_ || (agent.rules.of_class != nullptr && world.solver.acting != nullptr)) return;
  const Id seen = look_at(agent);
  if (std::exchange(last_seen_, seen) != seen) step_.moments.push_back({seen, world.agents.size() > agents_before_});
}

Id Sandbox::find_outlook(Id scene, Id local) {
  key_.assign({of_outlook, scene, local});
  const Id found = remembered([&] { return look_at(bench.load(scene, local)); });
  if (local >= last_outlooks_.size()) last_outlooks_.resize(local + 1, {none, none});
  last_outlooks_[local] = {scene, found};
  return found;
}

void Sandbox::note_need(Term formula) {
  Knowledge& need = step_.needs.emplace_back(Knowledge{formula});
  for_each_literal({formula}, [&](Signed literal) {
    is_true_of_system(literal.formula, [&](Term /*agent*/, Term belief) {
      if (bench.system().world().solver.holds(belief)) need.own_beliefs.push_back(belief);
      return true;
    });
  });
}

bool Sandbox::believes(Id scene, Id local, Term belief) {
  key_.assign({of_belief, scene, local});
  append_wide(key_, belief);
  return remembered([&] {
           Agent& agent = bench.load(scene, local);
           World& world = bench.system().world();
           world.solver.enter(agent);
           world.bindings.reset_work();
           return world.solver.holds(belief) ? 1U : 0U;
         }) == 1;
}

Id Sandbox::keep(Step step) {
  steps_.push_back(std::move(step));
  return static_cast<Id>(steps_.size() - 1);
}

Steps Sandbox::start() {
  const auto first = static_cast<Id>(steps_.size());
  dice.for_each_outcome([&] {
    step_ = {};
    System& system = bench.set_empty();
    system.start();
    step_.draws = dice.drawn();
    step_.scene = bench.close_scene();
    for (const auto& agent : system.world().agents) step_.spawned.push_back(bench.save(*agent));
    keep(std::move(step_));
  });
  return {first, static_cast<Id>(steps_.size())};
}

std::unique_ptr<Mail> Sandbox::mail_of(Id item, Id receiver) {
  const World& world = bench.system().world();
  const InboxItem& given = inboxes_[item];
  auto mail = std::make_unique<Mail>(given);
  mail->sender = given.sender == arbiter ? nullptr : world.agents[given.sender].get();
  mail->receiver = world.agents[receiver].get();
  mail->initiator = world.agents[given.initiator].get();
  mail->protocol = given.protocol;
  return mail;
}

void Sandbox::collect_sent(const Agent& sender) {
  World& world = bench.system().world();
  while (const std::unique_ptr<Mail> mail = world.in_transit.pop()) {
    // This arbiter sees only one agent's claims. The model has the whole queue.
    if (mail->kind == Mail::Kind::admitted) continue;
    const Agent* receiver = mail->receiver != nullptr ? mail->receiver : world.find(mail->receiver_name);
    if (receiver == nullptr) {
      bench.site().turn_away_lost(*mail);
      continue;
    }
    InboxItem item{*mail, sender.index, mail->initiator->index};
    // Crossings are the checker's to find.
    item.serial = item.read = 0;
    item.postscript = {};
    item.is_exclusive = mail->initiator == &sender && mail->protocol != nullptr && mail->protocol->exclusive;
    if (mail->kind == Mail::Kind::message) item.protocol = mail->protocol;
    if (mail->content) item.mentions = bench.names_in(std::array{mail->content});
    if (mail->kind < Mail::Kind::errand) item.mentions.push_back(item.conversation());
    if (item.is_exclusive && item.opens && bench.site().opens_at_once) step_.claim.push_back(receiver->index);
    step_.sends.emplace_back(receiver->index, inboxes_.intern(std::move(item)));
  }
}

void Sandbox::collect_woken(const Agent* waker) {
  for (const auto& other : bench.system().world().agents.since(0).first(agents_before_)) {
    if (other.get() != waker && std::exchange(other->has_work, false)) step_.woken.push_back(other->index);
  }
}

void Sandbox::collect_percepts(Agent& environment) {
  const World& world = bench.system().world();
  for (const auto& other : world.agents) {
    if (other->rules.habitat != &environment.rules || other->stopped) continue;
    step_.percepts.emplace_back(other->index,
                                world.terms.list(bench.system().interpreter().perception().offer(environment, *other)));
  }
}

void Sandbox::act(Agent& agent, Cue cue) {
  if (cue.saying != nullptr) {
    take(bench.system().interpreter(), cue.saying->input_for(agent));
    return;
  }
  if (cue.item != none) agent.mailbox.push(mail_of(cue.item, agent.index));
  bench.site().step(agent, agent.mailbox.empty() ? std::nullopt : std::optional<std::size_t>(0));
}

Step Sandbox::run(Id scene, Id local, Cue cue, Words numbers, bool at_once) {
  const bool is_watched = !program_.state_formulas.empty();
  if (is_watched) last_seen_ = outlook(scene, local);
  Agent& agent = bench.load(scene, local, cue.environments);
  World& world = bench.system().world();
  step_ = {.agent = agent.index, .scene = scene, .saying = cue.saying};
  Numbering numbering{.spare = {numbers.begin(), numbers.end()}};
  agents_before_ = world.agents.size();
  const bool was_stopped = agent.stopped;
  const std::uint64_t began = agent.clock;
  const std::vector<std::uint64_t> timers = serials_of(agent);
  {
    const Setting<Numbering*> numbered(bench.site().numbering, bench.extra_state().reads_names ? nullptr : &numbering);
    const Setting<const Agent*> watched(stepping_, &agent);
    bench.site().opens_at_once = at_once;
    act(agent, cue);
  }
  collect_sent(agent);
  collect_woken(&agent);
  if (agent.rules.environment) collect_percepts(agent);
  if (!step_.moments.empty() && look_at(agent) == last_seen_) step_.moments.pop_back();
  for (const OpenDebt& open : debts_of(agent, world)) {
    if (open.is_renewed(began)) step_.renewed.push_back(open.debt);
  }
  step_.timers = change_of_timers(agent, timers, world.clock.now);
  step_.opened = static_cast<Id>(numbering.taken);
  step_.draws = dice.drawn();
  // A trigger reports its error once, so after a fault the agent is not kept either.
  if (world.agents.size() != agents_before_ || agent.stopped != was_stopped || !step_.fault.empty())
    step_.scene = bench.close_scene();
  step_.local = bench.save(agent);
  for (const auto& spawned : world.agents.since(agents_before_)) step_.spawned.push_back(bench.save(*spawned));
  return std::move(step_);
}

/// An agent that has done something gets one more cycle. If that would change nothing, it need not be waited for.
Id Sandbox::rested(Id scene, Id local) {
  if (!bench[local].has_work || bench[local].has_notice) return local;
  Agent& agent = bench.load(scene, local);
  if (!agent.queue.empty() || agent.ended != nullptr) return local;
  agent.has_work = false;
  const Id asleep = bench.save(agent);
  const Steps idle = steps_of(scene, local, {}, {});
  const Step& only = steps_[idle.begin];
  const bool is_idle = idle.end == idle.begin + 1 && only.local == asleep && only.scene == scene &&
                       only.sends.empty() && only.fault.empty() && only.moments.empty() && only.draws.empty();
  steps_.resize(idle.begin);
  return is_idle ? asleep : local;
}

Steps Sandbox::steps_of(Id scene, Id local, Cue cue, Words numbers) {
  const auto first = static_cast<Id>(steps_.size());
  Id opened = 0;
  bool claims = false;
  const auto run_all = [&](bool at_once) {
    dice.for_each_outcome([&] {
      Step made = run(scene, local, cue, numbers, at_once);
      opened = std::max(opened, made.opened);
      claims = claims || has_new_claim(bench[local], bench[made.local]);
      if (!at_once || !made.claim.empty()) keep(std::move(made));
    });
  };
  run_all(false);
  if (claims) run_all(true);
  return {first, static_cast<Id>(steps_.size()), opened};
}

Steps Sandbox::steps(Id scene, Id local, Cue cue, Words numbers) {
  key_.assign({scene, local, cue.item, cue.saying == nullptr ? none : cue.saying->id});
  key_.insert(key_.end(), cue.environments.begin(), cue.environments.end());
  key_.insert(key_.end(), numbers.begin(), numbers.end());
  const auto [id, is_new] = cues_.intern(key_);
  if (!is_new) return outcomes_[id];
  Steps made = steps_of(scene, local, cue, numbers);
  if (made.opened > numbers.size()) steps_.resize(made.end = made.begin);
  for (Id each = made.begin; each < made.end; ++each) {
    const Id rest = rested(steps_[each].scene, steps_[each].local);
    steps_[each].local = rest;
  }
  return outcomes_.emplace_back(made);
}

Id Sandbox::publish(Id scene, Words mail) {
  key_.assign({of_publishing, scene});
  key_.insert(key_.end(), mail.begin(), mail.end());
  return remembered([&] {
    World& world = bench.set(scene).world();
    Ledger& ledger = *world.mirrors.ledger;
    step_ = {};
    bool has_newcomers = false;
    for (std::size_t at = 0; at < mail.size(); at += 2) {
      has_newcomers = has_newcomers || mail[at] == none;
      if (mail[at] == none) continue;
      const std::unique_ptr<Mail> message = mail_of(mail[at + 1], mail[at]);
      bench.note_thread(*message);
      ledger.note(*message);
    }
    if (ledger.publish() || has_newcomers) ledger.wake_readers();
    agents_before_ = world.agents.size();
    collect_woken(nullptr);
    step_.scene = bench.close_scene();
    return keep(std::move(step_));
  });
}

Id Sandbox::woken(Id scene, Id local) {
  if (bench[local].has_work) return local;
  key_.assign({of_waking, scene, local});
  return remembered([&] {
    Agent& agent = bench.load(scene, local);
    agent.has_work = true;
    return rested(scene, bench.save(agent));
  });
}

Id Sandbox::perceive(Id scene, Id local, Term percepts) {
  key_.assign({of_percepts, scene, local});
  append_wide(key_, percepts);
  return remembered([&] {
    Agent& agent = bench.load(scene, local);
    step_ = {.agent = agent.index, .scene = scene};
    bench.system().interpreter().perception().perceive_only(agent, elements_of(percepts));
    step_.local = bench.save(agent);
    Step made = std::move(step_);
    if (made.local != local) made.local = rested(scene, made.local);
    return keep(std::move(made));
  });
}

Id Sandbox::after_time(Id scene, Id local, std::int64_t time) {
  if (!bench.extra_state().reads_time && bench[local].timers == 0) return local;
  key_.assign({of_time, scene, local});
  append_wide(key_, time);
  return remembered([&] {
    Agent& agent = bench.load(scene, local);
    bench.system().round({.time = bench.system().world().clock.now + time});
    return bench.save(agent);
  });
}

Id Sandbox::after_expiry(Id scene, Id local, Words timers) {
  if (timers.empty()) return local;
  key_.assign({of_expiry, scene, local});
  key_.insert(key_.end(), timers.begin(), timers.end());
  return remembered([&] {
    Agent& agent = bench.load(scene, local);
    const std::vector<Timer*> pending = pending_timers(agent);
    for (const Id index : timers) {
      pending[index]->stop();
      pending[index]->deadline = 0;
      pending[index]->start();
    }
    bench.system().round(Arrivals{});
    return bench.save(agent);
  });
}

}  // namespace tropism::verify
