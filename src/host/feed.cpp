#include "host/feed.hpp"

#include <set>

namespace tropism {

namespace {

bool is_unprompted(const Arrivals& arrivals) {
  return !arrivals.inputs.empty() && std::holds_alternative<input::Unprompted>(arrivals.inputs.front());
}

}  // namespace

bool Feed::has_round(const System& system) const {
  if (cursor_.peek() != nullptr)
    return is_changed_ || system.has_work() || cursor_.peek()->round == system.world().round + 1;
  return system.has_work() &&
         (!archive_.takes_inputs() || system.world().round - own_round_ < archive_.progress().round - stored_round_);
}

bool Feed::is_due(const Arrivals& arrivals, System& system) const {
  const bool is_time = system.world().round + 1 - own_round_ >= arrivals.round - stored_round_;
  if (!is_changed_) return is_time;
  if (is_unprompted(arrivals)) return is_time || system.is_settled_before(arrivals.time + 1);
  return system.is_settled_before(arrivals.time) || (is_time && !arrivals.settled);
}

void Feed::round(System& system) {
  const Arrivals* arrivals = cursor_.peek();
  Callouts& callouts = system.world().callouts;
  if (is_changed_ && system.world().program.embedding.is_used && !std::exchange(callouts.is_changed, true))
    recall_first_answers(callouts);
  if (arrivals == nullptr || !is_due(*arrivals, system)) return system.round();
  for (const Input& input : arrivals->inputs) callouts.recall(input);
  if (!is_unprompted(*arrivals)) {
    system.round(*arrivals);
  } else if (system.has_work()) {
    system.round();
  }
  callouts.forget();
  stored_round_ = arrivals->round;
  own_round_ = system.world().round;
  cursor_.advance();
}

/// Changed rules may come to a question sooner than the stored ones did.
void Feed::recall_first_answers(Callouts& callouts) const {
  std::set<std::pair<std::string, std::string>> seen;
  for (ArrivalCursor all(archive_, 0); all.peek() != nullptr; all.advance()) {
    for (const Input& input : all.peek()->inputs) {
      const auto* answer = std::get_if<input::Answer>(&input);
      if (answer != nullptr && seen.emplace(answer->agent, answer->question).second) callouts.recall(input);
    }
  }
}

void Feed::finish(System& system) const {
  if (archive_.progress().stage == Stage::finished && !archive_.takes_inputs()) system.finish();
}

}  // namespace tropism
