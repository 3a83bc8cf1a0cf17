#include "explore/model.hpp"

#include <fmt/core.h>

#include <set>

#include "runtime/knowledge.hpp"
#include "term/print.hpp"

namespace tropism::explore {

Model::Model(Program& program, bool timeouts_race) : sandbox(program, post), timeouts_race_(timeouts_race) {
  const Step start = sandbox.start();
  initial_fault_ = start.fault;
  initial_ = {start.roster, queues_({})};
  for (const Id local : start.spawned) initial_.insert(initial_.end(), {local, Post::empty});
}

void Model::expand(StateView state, Successors& successors) {
  successors.transitions.clear();
  successors.words.clear();
  for (Id agent = 0; agent < state.agents(); ++agent) {
    const Local& local = sandbox[state.local(agent)];
    // Mail may be slow to arrive, so an agent with work need not wait for it.
    if (local.has_work || local.has_notice) move(state, agent, none, successors);
    if (local.has_notice || state.inbox(agent) == Post::empty) continue;
    post.find_readable(state.inbox(agent), readable_);
    for (const Id place : readable_) move(state, agent, place, successors);
  }
  if (timeouts_race_ || successors.transitions.empty()) pass_time(state, successors);
}

std::string Model::fault_of(StateView state, const Transition& transition) {
  if (transition.step == nullptr) return {};
  for (const Knowledge& need : transition.step->needs) {
    try {
      if (!is_true(need, state, transition.actor.agent))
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
                           : sandbox.believes(state.roster(), state.local(agent), belief);
  };
  return is_true_of_system(need.formula, [&](Term name, Term belief) {
    const Id named = name ? sandbox.index_of(state.roster(), name) : none;
    for (Id agent = 0; agent < state.agents(); ++agent) {
      if ((!name || agent == named) && believes(agent, belief)) return true;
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
  for (Id other = 0; other < state.agents(); ++other) {
    note(sandbox[state.local(other)].mentions);
    for (const Id parcel : post.contents(state.inbox(other))) note(post[parcel].mentions);
  }
  std::ranges::sort(taken_);
  numbers_.clear();
  for (Id number = 1; numbers_.size() < count; ++number) {
    if (!std::ranges::binary_search(taken_, number)) numbers_.push_back(number);
  }
  return numbers_;
}

void Model::move(StateView state, Id agent, Id place, Successors& successors) {
  const Id parcel = place == none ? none : post.contents(state.inbox(agent))[place];
  const Step* step = &sandbox.step(state.roster(), state.local(agent), parcel, {});
  if (step->opened > 0)
    step = &sandbox.step(state.roster(), state.local(agent), parcel, free_numbers(state, agent, step->opened));

  std::vector<Id>& words = successors.words;
  Transition transition{.actor = {static_cast<std::uint16_t>(agent),
                                  parcel == none ? Actor::nobody : static_cast<std::uint16_t>(post[parcel].sender)},
                        .step = step,
                        .begin = words.size()};
  words.insert(words.end(), state.words().begin(), state.words().end());
  for (const Id local : step->spawned) words.insert(words.end(), {local, Post::empty});
  transition.end = words.size();
  const std::span next = std::span(words).subspan(transition.begin);
  next[0] = step->roster;
  next[StateView::local_at(agent)] = step->local;
  Id& own_inbox = next[StateView::inbox_at(agent)];
  if (place != none) own_inbox = post.without(own_inbox, place);
  for (const auto& [receiver, sent] : step->sends) {
    Id& inbox = next[StateView::inbox_at(receiver)];
    post.send(sent, own_inbox, receiver, inbox);
    transition.longest_inbox = std::max(transition.longest_inbox, post.contents(inbox).size());
  }
  if (sandbox[step->local].claims != sandbox[state.local(agent)].claims) arbitrate(next, agent);
  successors.transitions.push_back(transition);
}

/// Brings the queue into line with the agent's claims, and admits each that no earlier one shares a party with.
void Model::arbitrate(std::span<Id> state, Id agent) {
  enum Field : std::uint8_t { initiator, number, admitted, parties };
  std::vector<std::vector<Id>> wanted = sandbox[state[StateView::local_at(agent)]].claims;
  std::vector<std::vector<Id>> queue;
  for (const Id id : queues_[state[1]]) {
    const Words claim = claims_[id];
    const auto is_it = [&](const std::vector<Id>& own) { return own.front() == claim[number]; };
    if (claim[initiator] != agent || std::erase_if(wanted, is_it) > 0) queue.emplace_back(claim.begin(), claim.end());
  }
  for (const std::vector<Id>& own : wanted) {
    std::vector<Id>& claim = queue.emplace_back(std::vector<Id>{agent, own.front(), 0, agent});
    claim.insert(claim.end(), own.begin() + 1, own.end());
  }

  std::set<Id> busy;
  std::vector<Id> ids;
  for (std::vector<Id>& claim : queue) {
    const bool is_free =
        std::none_of(claim.begin() + parties, claim.end(), [&](Id party) { return busy.contains(party); });
    busy.insert(claim.begin() + parties, claim.end());
    if (is_free && std::exchange(claim[admitted], 1) == 0) {
      const Name name{claim[initiator], claim[number]};
      Id& inbox = state[StateView::inbox_at(name.first)];
      inbox = post.with(inbox, post.intern({.sender = arbiter,
                                            .kind = Mail::Kind::admitted,
                                            .is_exclusive = true,
                                            .conversation = name,
                                            .mentions = {name}}));
    }
    ids.push_back(claims_(claim));
  }
  state[1] = queues_(ids);
}

void Model::pass_time(StateView state, Successors& successors) {
  std::optional<std::int64_t> time;
  for (Id agent = 0; agent < state.agents(); ++agent) {
    if (const auto deadline = sandbox[state.local(agent)].next_deadline)
      time = std::min(time.value_or(INT64_MAX), *deadline);
  }
  if (!time) return;
  std::vector<Id>& words = successors.words;
  const std::size_t begin = words.size();
  words.insert(words.end(), state.words().begin(), state.words().end());
  for (Id agent = 0; agent < state.agents(); ++agent)
    words[begin + StateView::local_at(agent)] = sandbox.after_time(state.roster(), state.local(agent), *time);
  successors.transitions.push_back({.actor = {}, .begin = begin, .end = words.size()});
}

}  // namespace tropism::explore
