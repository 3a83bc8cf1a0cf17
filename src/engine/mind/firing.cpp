#include "engine/mind/firing.hpp"

#include <algorithm>

#include "engine/mind/join.hpp"

namespace tropism {
namespace {

/// About what a tree takes to find an instance.
constexpr std::int64_t steps_a_firing = 16;

}  // namespace

void Firing::begin(Agenda& agenda) {
  agenda_ = &agenda;
  place_ = 0;
  queue_ = nullptr;
  heads_.clear();
  joins_.clear();
  agenda.gather(solver_, faults_, due_, joins_);
  if (!due_.empty()) filter();
  if (!agenda.released().empty()) add_released();
  if (joins_.empty()) return;
  std::erase_if(joins_, [&](Join* join) { return !join->begin(*this); });
  std::ranges::reverse(joins_);
}

List<Instance, Agenda>& Firing::queue_of(const Instance& instance) {
  std::unique_ptr<Waiting>& waiting = instance.desire->waiting;
  if (!waiting) waiting = std::make_unique<Waiting>(*instance.desire);
  for (const auto& queue : waiting->queues) {
    if (queue->trigger == instance.trigger) return queue->instances;
  }
  Waiting::Queue& made = *waiting->queues.emplace_back(std::make_unique<Waiting::Queue>());
  made.trigger = instance.trigger;
  return made.instances;
}

void Firing::set_aside(Instance& instance) {
  instance.unlink();
  queue_of(instance).push_back(instance);
}

/// One that comes while others of its desire are queued goes behind them, even if they have just been released.
void Firing::filter() {
  std::erase_if(due_, [&](Instance* instance) {
    Desire* const desire = instance->desire.get();
    const bool is_released =
        desire != nullptr && desire->pursued == 0 && desire->waiting && desire->waiting->is_linked();
    if (!is_released && !must_wait(*instance)) return false;
    const List<Instance, Agenda>& queue = queue_of(*instance);
    if (!queue.empty() && !precedes(queue.back().first_solution(), instance->first_solution()))
      desire->has_disorder = true;
    set_aside(*instance);
    return true;
  });
}

/// The first of a queue mostly starts a pursuit, so the others are left where they are for now.
void Firing::add_released() {
  agenda_->released().clear_and_dispose([&](const Waiting* waiting) {
    if (waiting->desire.pursued > 0) return;
    const bool is_in_order = !std::exchange(waiting->desire.has_disorder, false);
    for (const auto& queue : waiting->queues) {
      if (queue->instances.empty()) continue;
      if (is_in_order) {
        heads_.push_back(due_.emplace_back(&queue->instances.front()));
        continue;
      }
      queue->instances.clear_and_dispose([&](Instance* instance) {
        agenda_->note_holding(*instance);
        due_.push_back(instance);
      });
    }
  });
  std::ranges::sort(heads_);
  Agenda::sort_in_firing_order(due_);
}

Instance* Firing::take_queued() {
  while (!queue_->empty() && queue_->front().desire->pursued == 0) {
    Instance& first = queue_->front();
    first.unlink();
    if (first.holds()) return &first;
  }
  queue_ = nullptr;
  return nullptr;
}

Instance* Firing::take_joined() {
  Instance* instance = joins_.back()->next(solver_, faults_, *this);
  if (instance == nullptr) joins_.pop_back();
  return instance;
}

inline Instance* Firing::take_due() {
  Instance& instance = *due_[place_++];
  agenda_->derivation(instance.trigger).mend(solver_, faults_);
  if (!heads_.empty() && std::ranges::binary_search(heads_, &instance)) {
    queue_ = &queue_of(instance);
    return nullptr;
  }
  instance.unlink();
  if (!instance.holds()) return nullptr;
  if (!must_wait(instance)) return &instance;
  set_aside(instance);
  return nullptr;
}

Instance* Firing::find_next() {
  Instance* found = nullptr;
  while (found == nullptr && !is_over()) {
    if (queue_ != nullptr) {
      found = take_queued();
    } else if (!joins_.empty() && (place_ == due_.size() || joins_.back()->position() < due_[place_]->trigger)) {
      found = take_joined();
    } else {
      found = take_due();
    }
  }
  return found;
}

void Firing::note_fired(Instance& instance) {
  Trigger& trigger = agenda_->derivation(instance.trigger);
  instance.fired = true;
  instance.fired_for = instance.newest_message;
  trigger.cost -= steps_a_firing;
  if (trigger.join) [[unlikely]] {
    trigger.join->note_fired(instance, solver_, faults_);
  }
  trigger.mend(solver_, faults_);
  instance.fired = instance.holds();
  if (agenda_->observer != nullptr) agenda_->observer->fired(instance);
}

bool Firing::holds_back(Instance& row) {
  Desire& desire = *row.desire;
  if ((desire.pursued == 0 && desire.freed_in != agenda_->turn) || is_in_pursuit_(row)) return false;
  set_aside(row);
  if (desire.pursued == 0) agenda_->release(desire);
  return true;
}

}  // namespace tropism
