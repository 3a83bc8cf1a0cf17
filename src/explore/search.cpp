#include "explore/search.hpp"

#include <fmt/core.h>

namespace tropism::explore {

Search::Search(Model& model, Valuation& valuation, Options options)
    : model_(model), valuation_(valuation), options_(std::move(options)) {
  states_(model.initial());
  parents_.push_back(none);
  if (model.initial_fault().empty()) {
    run();
  } else {
    refutation = {Refutation::Kind::fault, model.initial_fault()};
  }
}

std::size_t Search::bytes() const {
  return states_.bytes() + (parents_.size() * sizeof(Id)) + (edges_.size() * sizeof(Edge)) +
         (edge_ends_.size() * sizeof(std::uint64_t)) + model_.bytes();
}

bool Search::is_within_bounds(Id next) {
  constexpr Id states_between_looks = 256;
  if (size() > options_.bounds.states) {
    bound = fmt::format("there are more than {} states (--max-states)", options_.bounds.states);
    return false;
  }
  if (next % states_between_looks != 0) return true;
  // An interner counts its words in 32 bits.
  if (bytes() >> 20U >= options_.bounds.megabytes || states_.bytes() > sizeof(Id) * std::size_t{none / 2}) {
    bound = fmt::format("the states need more than {} MB (--max-memory)", bytes() >> 20U);
    return false;
  }
  if (!options_.progress || options_.progress(*this)) return true;
  bound = "the search was stopped";
  return false;
}

void Search::run() {
  std::vector<Id> words;
  for (Id id = 0; id < size(); ++id) {
    if (id == level_end_) {
      // A fault on a step out of the last level was kept until no state of that level proved worse.
      if (refutation) return;
      level_end_ = size();
      ++depth;
    }
    if (!is_within_bounds(id)) return;
    words.assign(states_[id].begin(), states_[id].end());
    const StateView state(words);
    model_.expand(state, successors_);
    if (!judge(id, state)) return;
    if (!refutation) follow(id, state);
  }
}

bool Search::judge(Id id, StateView state) {
  for (const Property& property : model_.sandbox.program().properties) {
    if (!property.is_invariant() || valuation_.holds(property.formula.parts.front().state, state)) continue;
    refutation = {Refutation::Kind::property, property.name, schedule_to(id)};
    return false;
  }
  if (!successors_.transitions.empty()) return true;
  ++ends;
  std::string fault = valuation_.fault_at_end(state);
  if (fault.empty()) return true;
  refutation = {Refutation::Kind::bad_end, std::move(fault), schedule_to(id)};
  return false;
}

void Search::follow(Id id, StateView state) {
  for (const Transition& transition : successors_.transitions) {
    std::string fault = model_.fault_of(state, transition);
    if (fault.empty()) continue;
    const Actor last = transition.actor;
    refutation = {Refutation::Kind::fault, std::move(fault), schedule_to(id)};
    return refutation->schedule.push_back(last);
  }
  static const std::vector<bool> all;
  const std::vector<bool>& chosen =
      options_.reduction != nullptr ? options_.reduction->choose(state, successors_) : all;
  // Every cycle has a step that goes no deeper. Following all else from there, no agent is put off for ever.
  bool goes_deeper = true;
  for (const Transition& transition : successors_.transitions) {
    if (chosen.empty() || chosen[transition.actor.agent]) goes_deeper = follow(id, transition) && goes_deeper;
  }
  for (const Transition& transition : successors_.transitions) {
    if (!goes_deeper && !chosen.empty() && !chosen[transition.actor.agent]) follow(id, transition);
  }
  if (options_.keeps_edges) edge_ends_.push_back(edges_.size());
}

/// Returns whether it leads to a deeper level.
bool Search::follow(Id id, const Transition& transition) {
  const StateView target = successors_.target(transition);
  if (transition.longest_inbox > options_.bounds.mail) {
    bound = fmt::format("an agent can have more than {} unread messages (--max-mail)", options_.bounds.mail);
    return false;
  }
  if (target.agents() > Model::most_agents) {
    bound = fmt::format("there can be more than {} agents", Model::most_agents);
    return false;
  }
  ++transitions;
  const auto [next, is_new] = states_.intern(target.words());
  if (is_new) parents_.push_back(id);
  if (options_.keeps_edges) edges_.push_back({next, transition.actor});
  return next >= level_end_;
}

std::vector<Actor> Search::schedule_to(Id id) {
  std::vector<Actor> schedule;
  Successors ways;
  for (; parents_[id] != none; id = parents_[id]) {
    model_.expand(state(parents_[id]), ways);
    const auto leads_there = [&](const Transition& way) {
      return std::ranges::equal(ways.target(way).words(), states_[id]);
    };
    schedule.push_back(std::ranges::find_if(ways.transitions, leads_there)->actor);
  }
  std::ranges::reverse(schedule);
  return schedule;
}

}  // namespace tropism::explore
