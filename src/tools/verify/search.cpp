#include "tools/verify/search.hpp"

#include <fmt/core.h>

namespace tropism::verify {

Search::Search(Model& model, Valuation& valuation, Options options)
    : model_(model), valuation_(valuation), options_(std::move(options)) {
  for (Id start = model.starts().begin; start < model.starts().end; ++start) {
    if (const std::string& fault = model.sandbox.step(start).fault; !fault.empty())
      refute({Refutation::Kind::fault, fault, {start}}, 0);
    if (!states_.intern(model.initial(start)).second) continue;
    starts_.push_back(start);
    parents_.push_back({none, {}});
  }
  level_end_ = size();
  run();
}

std::size_t Search::bytes() const {
  return states_.bytes() + (parents_.size() * sizeof(Edge)) + (edges_.size() * sizeof(Edge)) +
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
  bound = "the time is up (--timeout)";
  return false;
}

void Search::refute(Refutation found, std::uint64_t steps) {
  has_bad_conduct = has_bad_conduct || found.kind != Refutation::Kind::property;
  if (refutation && refuted_at_ <= steps) return;
  refutation = std::move(found);
  refuted_at_ = steps;
  constexpr std::size_t more_states = 100'000;
  constexpr std::size_t more_steps = 10'000;
  allowance_ = {size() + more_states, model_.sandbox.steps_made() + more_steps};
}

/// A fault on a step out of one level stands only when no state of that level has proved worse.
bool Search::is_worth_going_on() const {
  return !refutation || refuted_at_ > depth ||
         (broken.size() < options_.properties && size() < allowance_.first &&
          model_.sandbox.steps_made() < allowance_.second);
}

void Search::run() {
  std::vector<Id> words;
  for (Id id = 0; id < size(); ++id) {
    if (id == level_end_) {
      level_end_ = size();
      ++depth;
    }
    is_cut_short = !is_worth_going_on();
    if (is_cut_short || !is_within_bounds(id)) return;
    words.assign(states_[id].begin(), states_[id].end());
    const StateView state(words);
    model_.expand(state, successors_);
    judge(id, state);
    note_faults(id, state);
    follow(id, state);
  }
}

void Search::judge(Id id, StateView state) {
  for (const Property* property : options_.invariants) {
    if (broken.contains(property) || valuation_.holds(property->formula.parts.front().state, state)) continue;
    broken.insert(property);
    refute({Refutation::Kind::property, property->name, path_to(id)}, depth);
  }
  if (!successors_.transitions.empty()) return;
  ++ends;
  if (has_bad_conduct && refuted_at_ <= depth) return;
  if (std::string fault = valuation_.fault_at_end(state); !fault.empty())
    refute({Refutation::Kind::bad_end, std::move(fault), path_to(id)}, depth);
}

void Search::note_faults(Id id, StateView state) {
  std::erase_if(successors_.transitions, [&](const Transition& transition) {
    std::string fault = model_.fault_of(state, transition);
    if (fault.empty()) return false;
    if (!has_bad_conduct) {
      Path path = path_to(id);
      path.ways.push_back(transition.way);
      refute({Refutation::Kind::fault, std::move(fault), std::move(path)}, depth + 1);
    }
    // The step was made as though its sender had the knowledge, so what follows may happen in no run.
    if (transition.step->needs.empty()) return false;
    bound = "an act was insincere";
    return true;
  });
}

void Search::follow(Id id, StateView state) {
  static const std::vector<bool> all;
  const std::vector<bool>& chosen =
      options_.reduction != nullptr ? options_.reduction->choose(state, successors_) : all;
  // Every cycle has a step that goes no deeper. Following all else from there, no agent is put off for ever.
  bool goes_deeper = true;
  for (const Transition& transition : successors_.transitions) {
    if (chosen.empty() || chosen[transition.way.actor.agent]) goes_deeper = follow(id, transition) && goes_deeper;
  }
  for (const Transition& transition : successors_.transitions) {
    if (!goes_deeper && !chosen.empty() && !chosen[transition.way.actor.agent]) follow(id, transition);
  }
  edge_ends_.push_back(edges_.size());
}

/// Returns whether it leads to a deeper level.
bool Search::follow(Id id, const Transition& transition) {
  const Id known = size();
  const Id next = reach(id, successors_, transition);
  if (next == none) return false;
  if (next == known && state(next).is_mid_step()) finish_step(next);
  transitions += transition.step != nullptr || transition.way.actor.is_time() ? 1 : 0;
  edges_.push_back({next, transition.way});
  return next >= level_end_;
}

Id Search::reach(Id parent, const Successors& successors, const Transition& transition) {
  const StateView target = successors.target(transition);
  if (transition.longest_inbox > options_.bounds.mail) {
    bound = fmt::format("an agent can have more than {} unread messages (--max-mail)", options_.bounds.mail);
    return none;
  }
  if (target.agents() > Model::most_agents) {
    bound = fmt::format("there can be more than {} agents", Model::most_agents);
    return none;
  }
  const auto [next, is_new] = states_.intern(target.words());
  if (is_new) parents_.push_back({parent, transition.way});
  return next;
}

/// All the states of one step are on one level, so that depth counts steps.
void Search::finish_step(Id from) {
  std::vector<Id> words;
  Successors rest;
  for (Id id = from; id < size() && state(id).is_mid_step(); ++id) {
    words.assign(states_[id].begin(), states_[id].end());
    model_.expand(StateView(words), rest);
    reach(id, rest, rest.transitions.front());
  }
}

Path Search::path_to(Id id) const {
  Path path;
  for (; parents_[id].target != none; id = parents_[id].target) path.ways.push_back(parents_[id].way);
  std::ranges::reverse(path.ways);
  path.start = starts_[id];
  return path;
}

}  // namespace tropism::verify
