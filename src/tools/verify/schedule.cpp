#include "tools/verify/schedule.hpp"

#include "engine/runtime/draws.hpp"

namespace tropism::verify {
namespace {

/// Finds the earliest times at which the turns can be, so that just the right timers run out at each.
class Timetable {
 public:
  /// Turns are numbered from 1, after the start.
  void add(Model& model, StateView state, const Transition& transition) {
    const std::size_t turn = times_.size();
    times_.push_back(0);
    bounds_.push_back({turn, turn - 1, 0});
    if (!transition.waits) bounds_.push_back({turn - 1, turn, 0});
    const bool is_time = transition.way.actor.is_time();
    const Words expired = is_time ? model.expired(transition.way) : Words{};
    std::vector<Pending> left;
    for (Id index = 0; index < timers_.size(); ++index) {
      const auto [set, delay] = timers_[index];
      const bool expires = std::ranges::binary_search(expired, index);
      bounds_.push_back({set, turn, (is_time && !expires ? 1 : 0) - delay});
      expires ? bounds_.push_back({turn, set, delay}) : left.push_back(timers_[index]);
    }
    timers_ = std::move(left);
    if (is_time) return;
    const Step& step = *transition.step;
    const auto first = timers_.begin() + model.timers_before(state, step.agent);
    std::vector<Pending> own;
    for (const Id kept : step.timers.kept) own.push_back(first[kept]);
    for (const std::int64_t delay : step.timers.set) own.emplace_back(turn, std::min(delay, Zones::longest_delay));
    timers_.insert(timers_.erase(first, first + model.sandbox[state.local(step.agent)].timers), own.begin(), own.end());
  }

  void fill(std::vector<Turn>& turns) {
    bool has_moved = true;
    for (std::size_t pass = 0; pass < times_.size() && std::exchange(has_moved, false); ++pass) {
      for (const auto& [later, earlier, gap] : bounds_) {
        const std::int64_t least = std::min(times_[earlier], INT64_MAX - Zones::longest_delay) + gap;
        has_moved = has_moved || times_[later] < least;
        times_[later] = std::max(times_[later], least);
      }
    }
    for (std::size_t turn = 1; turn < times_.size(); ++turn) turns[turn - 1].time = times_[turn];
  }

 private:
  /// The turn that set it, and its delay.
  using Pending = std::pair<std::size_t, std::int64_t>;
  struct Bound {
    std::size_t later;
    std::size_t earlier;
    std::int64_t least_gap;
  };

  std::vector<Pending> timers_;
  std::vector<Bound> bounds_;
  std::vector<std::int64_t> times_{0};
};

std::vector<std::string> settings_of(Terms& terms, const std::vector<Draw>& draws) {
  std::map<std::uint64_t, std::pair<Term, std::vector<Term>>> by_agent;
  for (const auto& [agent, value] : draws)
    by_agent.try_emplace(agent.hash(), agent, std::vector<Term>{}).first->second.second.push_back(value);
  std::vector<std::string> settings;
  for (const auto& [hash, own] : by_agent) settings.push_back(draws_as_setting(terms, own.first, own.second));
  return settings;
}

Turn turn_of(const Transition& transition) {
  Turn turn{.actor = transition.way.actor};
  const Step* step = transition.step;
  if (step == nullptr) return turn;
  turn.at_once = !step->claim.empty();
  if (step->saying != nullptr) turn.saying = *step->saying;
  for (const auto& [receiver, item] : step->sends) turn.receivers.push_back(receiver);
  return turn;
}

}  // namespace

Schedule schedule_of(Model& model, const Path& path) {
  Schedule schedule;
  Timetable timetable;
  std::vector<Draw> draws = model.sandbox.step(path.start).draws;
  std::vector<Id> words = model.initial(path.start);
  Successors successors;
  for (std::size_t index = 0; index < path.ways.size(); ++index) {
    if (path.loop == index) schedule.loop = schedule.turns.size();
    const StateView state(words);
    model.expand(state, successors);
    const Transition& taken = *std::ranges::find(successors.transitions, path.ways[index], &Transition::way);
    if (!state.is_mid_step() && (taken.way.actor.agent != Actor::nobody || taken.way.actor.is_time())) {
      schedule.turns.push_back(turn_of(taken));
      if (model.has_zones()) timetable.add(model, state, taken);
      if (taken.step != nullptr) draws.insert(draws.end(), taken.step->draws.begin(), taken.step->draws.end());
    }
    const StateView target = successors.target(taken);
    schedule.ends_mid_step = target.is_mid_step() && !path.loop;
    if (!target.is_mid_step() && target.is_published() && !schedule.turns.empty())
      schedule.turns.back().ends_round = true;
    words.assign(target.words().begin(), target.words().end());
  }
  if (!schedule.turns.empty()) schedule.turns.back().ends_round = true;
  timetable.fill(schedule.turns);
  schedule.draws = settings_of(model.sandbox.program().terms, draws);
  return schedule;
}

}  // namespace tropism::verify
