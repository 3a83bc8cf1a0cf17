#include "tools/verify/model.hpp"

#include <fmt/core.h>

#include "engine/runtime/knowledge.hpp"
#include "language/term/print.hpp"

namespace tropism::verify {

Model::Model(Program& program, bool timeouts_race, Liberties liberties, ExtraState extra_state)
    : sandbox(program, inboxes, extra_state, extra_state.reads_time || !(timeouts_race || program.has_externals())),
      timeouts_race_(timeouts_race),
      starts_(sandbox.start()) {
  lists_({});
  if (program.has_externals()) outsiders.emplace(sandbox, liberties);
}

std::vector<Id> Model::initial(Id start) const {
  const Step& step = sandbox.step(start);
  std::vector<Id> words{step.scene, Claims::empty, none, Zones::no_timers, empty_list};
  for (const Id local : step.spawned) words.insert(words.end(), {local, Inboxes::empty});
  return words;
}

std::size_t Model::bytes() const {
  return inboxes.bytes() + sandbox.bytes() + claims_.bytes() + zones_.bytes() + lists_.bytes();
}

Model::Midst Model::midst(StateView state) const {
  const Words words = lists_[state[StateView::midst_at]];
  return {actor_of(words[0], words[1]), words[2], words[3], words[4]};
}

Id Model::outlook(StateView state, Id agent) {
  if (state.is_mid_step()) [[unlikely]] {
    if (const Midst at = midst(state); at.actor.agent == agent) return sandbox.step(at.step).moments[at.moment].outlook;
  }
  return sandbox.outlook(state.scene(), state.local(agent));
}

void Model::expand(StateView state, Successors& successors) {
  successors.transitions.clear();
  successors.words.clear();
  if (state[StateView::midst_at] == StateView::silence) return;
  if (state.is_mid_step()) {
    Midst next = midst(state);
    ++next.moment;
    begin(state, {next.actor, next.step}, false, successors);
    return go_on(next, successors);
  }
  const bool is_published = state.is_published();
  // The stores take in a new agent before anyone else moves.
  if (!is_published && lists_[state[StateView::unpublished_at]].back() == none) return publish(state, successors);
  // An outside party's stand-in reads at once.
  for (Id agent = 0; outsiders && agent < state.agents(); ++agent) {
    if (sandbox[state.local(agent)].is_external) move(state, agent, successors);
    if (!successors.transitions.empty()) return;
  }
  for (Id agent = 0; agent < state.agents(); ++agent) move(state, agent, successors);
  if (!is_published) publish(state, successors);
  const bool waits = is_published && (timeouts_race_ || successors.transitions.empty());
  if (waits) has_zones() ? expire(state, successors) : pass_time(state, successors);
  if (outsiders) let_outsiders_speak(state, waits, successors);
}

std::string Model::fault_of(StateView state, const Transition& transition) {
  if (transition.faulty_change != nullptr) return transition.faulty_change->fault;
  if (transition.step == nullptr) return {};
  for (const Knowledge& need : transition.step->needs) {
    try {
      if (!is_true(need, state, transition.way.actor.agent))
        return fmt::format("insincere: an act needs its sender to know {}, which may not be so", brief(need.formula));
    } catch (const RuleError& error) {
      return fmt::format("rule error in knows({}): {}", brief(need.formula), error.what());
    }
  }
  return transition.step->fault;
}

/// The sender sends in every state that it cannot tell from this one, so to test each send is to test its knowledge.
bool Model::is_true(const Knowledge& need, StateView state, Id sender) {
  const auto believes = [&](Id agent, Term belief) {
    return agent == sender ? std::ranges::count(need.own_beliefs, belief) > 0
                           : sandbox.believes(state.scene(), state.local(agent), belief);
  };
  return is_true_of_system(need.formula, [&](Term name, Term belief) {
    const std::vector<Term> names = sandbox.bench.names(state.scene());
    for (Id agent = 0; agent < state.agents(); ++agent) {
      if ((!name || names[agent] == name) && believes(agent, belief)) return true;
    }
    return false;
  });
}

/// A number is used again once nothing mentions it. That is what lets a system that talks for ever have few states.
Words Model::free_numbers(StateView state, Id agent, Id count) {
  taken_.clear();
  const auto note = [&](const std::vector<Name>& mentions) {
    for (const auto& [initiator, number] : mentions) {
      if (initiator == agent) taken_.push_back(number);
    }
  };
  note(sandbox.bench.mentions(state.scene()));
  for (Id other = 0; other < state.agents(); ++other) {
    note(sandbox[state.local(other)].mentions);
    for (const Id item : inboxes.contents(state.inbox(other))) note(inboxes[item].mentions);
  }
  std::ranges::sort(taken_);
  numbers_.clear();
  for (Id number = 1; numbers_.size() < count; ++number) {
    if (!std::ranges::binary_search(taken_, number)) numbers_.push_back(number);
  }
  return numbers_;
}

Id Model::unread(StateView state, Id receiver, Id sender) const {
  return static_cast<Id>(std::ranges::count(inboxes.contents(state.inbox(receiver)), sender,
                                            [&](Id item) { return inboxes[item].sender; }));
}

bool Model::may_open_at_once(StateView state, const Step& step, Id place) const {
  const Words inbox = inboxes.contents(state.inbox(step.agent));
  for (Id index = 0; index < inbox.size(); ++index) {
    if (index != place && inboxes[inbox[index]].is_exclusive) return false;
  }
  return !claims_.has_rival(state.queue(), step.agent, step.claim);
}

std::span<Id> Model::begin(StateView state, Way way, bool waits, Successors& successors) {
  std::vector<Id>& words = successors.words;
  const std::size_t first = words.size();
  words.insert(words.end(), state.words().begin(), state.words().end());
  successors.transitions.push_back({.way = way, .begin = first, .end = words.size(), .waits = waits});
  if (waits) words[first + StateView::zone_at] = zones_.waited(state[StateView::zone_at]);
  return std::span(words).subspan(first);
}

void Model::move(StateView state, Id agent, Successors& successors) {
  if (!state.is_published() && has_unpublished(state, agent)) return;
  const bool waits = timeouts_race_ && state.is_published();
  const Local& local = sandbox[state.local(agent)];
  // Mail may be slow to arrive, so an agent with work need not wait for it.
  if (local.has_work || local.has_notice) move(state, actor_of(agent, Actor::nobody), {}, none, waits, successors);
  if (local.has_notice || state.inbox(agent) == Inboxes::empty) return;
  inboxes.find_readable(state.inbox(agent), readable_);
  for (const Id place : readable_) {
    const Id item = inboxes.contents(state.inbox(agent))[place];
    const Id sender = inboxes[item].sender;
    if (has_arrived(state, agent, sender)) move(state, actor_of(agent, sender), {item}, place, waits, successors);
  }
}

void Model::move(StateView state, Actor actor, Cue cue, Id place, bool waits, Successors& successors) {
  const Id local = state.local(actor.agent);
  std::vector<Id> environments;
  for (Id other = 0; sandbox[local].needs_environments && sandbox[state.local(other)].is_environment; ++other) {
    environments.push_back(state.local(other));
    if (other + 1 == state.agents()) break;
  }
  cue.environments = environments;
  Steps steps = sandbox.steps(state.scene(), local, cue, {});
  for (Id given = 0; steps.opened > given;)
    steps = sandbox.steps(state.scene(), local, cue, free_numbers(state, actor.agent, given = steps.opened));
  for (Id id = steps.begin; id < steps.end; ++id) {
    const Step& step = sandbox.step(id);
    if (!step.claim.empty() && !may_open_at_once(state, step, place)) continue;
    begin(state, {actor, id}, waits, successors);
    successors.transitions.back().step = &step;
    go_on({actor, id, 0, place}, successors);
  }
}

/// Makes the last transition lead to this moment of the step, or past its last one to its end.
void Model::go_on(Midst midst, Successors& successors) {
  const Step& step = sandbox.step(midst.step);
  const bool ends = midst.moment == step.moments.size();
  const auto follows_spawn = [&](Id moment) {
    return moment == step.moments.size() || step.moments[moment].follows_spawn;
  };
  std::vector<Id>& words = successors.words;
  Transition& transition = successors.transitions.back();
  if (!step.spawned.empty() && follows_spawn(midst.moment) && (midst.moment == 0 || !follows_spawn(midst.moment - 1))) {
    for (const Id local : step.spawned) words.insert(words.end(), {local, Inboxes::empty});
    transition.end = words.size();
    words[transition.begin + StateView::scene_at] = step.scene;
  }
  words[transition.begin + StateView::midst_at] =
      ends ? none
           : lists_(std::array<Id, 5>{midst.actor.agent, midst.actor.sender, midst.step, midst.moment, midst.place});
  if (ends) conclude(step, midst.place, successors);
}

void Model::conclude(const Step& step, Id place, Successors& successors) {
  Transition& transition = successors.transitions.back();
  const std::span next = std::span(successors.words).subspan(transition.begin);
  const StateView view(next);
  const Local& before = sandbox[view.local(step.agent)];
  if (has_zones()) {
    Id& zone = next[StateView::zone_at];
    zone = zones_.changed(zone, timers_before(view, step.agent), before.timers, step.timers);
  }
  next[StateView::scene_at] = step.scene;
  next[StateView::local_at(step.agent)] = step.local;
  Id& own_inbox = next[StateView::inbox_at(step.agent)];
  if (place != none) own_inbox = inboxes.without(own_inbox, place);
  for (const auto& [receiver, sent] : step.sends) {
    Id& inbox = next[StateView::inbox_at(receiver)];
    inboxes.send(sent, own_inbox, receiver, inbox);
    transition.longest_inbox = std::max(transition.longest_inbox, inboxes.contents(inbox).size());
  }
  for (const Id other : step.woken) next[StateView::local_at(other)] = sandbox.woken(step.scene, view.local(other));
  for (const auto& [inhabitant, percepts] : step.percepts) {
    const Step& change = sandbox.step(sandbox.perceive(step.scene, view.local(inhabitant), percepts));
    next[StateView::local_at(inhabitant)] = change.local;
    if (!change.fault.empty()) transition.faulty_change = &change;
  }
  if (sandbox[step.local].claims != before.claims) arbitrate(next, step);
  if (sandbox.program().reads_commitments) {
    const Words earlier = lists_[next[StateView::unpublished_at]];
    std::vector<Id> mail(earlier.begin(), earlier.end());
    for (const auto& [receiver, sent] : step.sends) mail.insert(mail.end(), {receiver, sent});
    if (!step.spawned.empty()) mail.insert(mail.end(), {none, none});
    next[StateView::unpublished_at] = lists_(mail);
  }
  // Time may pass next anyway, and zones that differ only before that would make more states.
  if (timeouts_race_ && view.is_published()) next[StateView::zone_at] = zones_.waited(next[StateView::zone_at]);
}

void Model::arbitrate(std::span<Id> state, const Step& step) {
  const std::vector<std::vector<Id>>& wanted = sandbox[step.local].claims;
  std::vector<Name> admitted;
  state[StateView::queue_at] = claims_.arbitrate(state[StateView::queue_at], step.agent, wanted, admitted);
  if (!step.claim.empty() && !wanted.empty()) std::erase(admitted, Name(step.agent, wanted.back().front()));
  for (const Name& name : admitted) {
    Id& inbox = state[StateView::inbox_at(name.first)];
    const Header admission{.kind = Mail::Kind::admitted, .number = name.second};
    inbox = inboxes.with(inbox, inboxes.intern({admission, arbiter, name.first, true, nullptr, {name}}));
  }
}

/// These are read off the state, and not off its ways out: what only has to wait for a moment, as behind a timeout that
/// is read first, has not stopped being possible.
void Model::find_duties(StateView state, std::vector<Actor>& duties) {
  duties.clear();
  if (!state.is_published()) duties.push_back({.sender = Actor::ledger});
  for (Id agent = 0; agent < state.agents(); ++agent) {
    const Local& local = sandbox[state.local(agent)];
    if (local.has_work || local.has_notice) duties.push_back(actor_of(agent, Actor::nobody));
    if (local.timers > 0 && has_free_time()) duties.push_back(actor_of(agent, Actor::timer));
    inboxes.find_readable(state.inbox(agent), readable_);
    for (const Id place : readable_)
      duties.push_back(actor_of(agent, inboxes[inboxes.contents(state.inbox(agent))[place]].sender));
  }
}

bool Model::fulfils(Way way, Actor duty) const {
  if (duty.sender == Actor::timer && way.actor.is_time()) return true;
  if (way.actor.agent != duty.agent) return false;
  // Any step of an agent does its work, whatever it reads.
  if (duty.sender != Actor::timer) return duty.sender == Actor::nobody || duty == way.actor;
  return std::ranges::count(sandbox.step(way.step).timers.kept, 0) == 0;
}

}  // namespace tropism::verify
