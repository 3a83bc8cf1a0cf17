#include "engine/mind/agenda.hpp"

#include <algorithm>

#include "base/setting.hpp"
#include "engine/mind/join.hpp"

namespace tropism {

Trigger::Trigger(Agenda& agenda, const Rule& rule, std::uint32_t its_position)
    : Derivation(agenda, rule, its_position) {}
Trigger::~Trigger() = default;

Agenda::Agenda(std::span<const Rule* const> triggers, std::span<const Term> its_given) {
  given = its_given;
  triggers_.reserve(triggers.size());
  for (const Rule* trigger : triggers)
    triggers_.push_back(std::make_unique<Trigger>(*this, *trigger, static_cast<std::uint32_t>(triggers_.size())));
}

Agenda::~Agenda() {
  observer = nullptr;
  triggers_.clear();
  instances_.for_each([](const Instance* instance) { delete instance; });
}

void Agenda::gather(Solver& solver, Faults& faults, std::vector<Instance*>& due, std::vector<Join*>& joins) {
  ++turn;
  if (!released_.empty()) release_rows();
  if (spoilt_.size() > 1) std::ranges::sort(spoilt_);
  for (const std::uint32_t position : spoilt_) {
    Trigger& trigger = *triggers_[position];
    refresh(trigger, solver, faults);
    if (trigger.join) joins.push_back(trigger.join.get());
    trigger.listed = false;
  }
  spoilt_.clear();
  forget_lapsed();

  due.clear();
  for (Instance& instance : due_) due.push_back(&instance);
  if (due.size() > 1) sort_in_firing_order(due);
}

/// What waits for a joined trigger are rows, which go back to their segment.
void Agenda::release_rows() {
  for (const Waiting& waiting : released_) {
    for (const auto& queue : waiting.queues) {
      if (!triggers_[queue->trigger]->join) continue;
      queue->instances.clear_and_dispose([](Instance* row) { static_cast<Segment&>(row->keeper).touch(*row); });
    }
  }
}

inline void Agenda::refresh(Trigger& trigger, Solver& solver, Faults& faults) {
  if (trigger.join) [[unlikely]] {
    if (trigger.join->gather(solver, Derivation::any_steps)) return;
    // Only a tree can tell whether an error counts. Once one has been recorded, others do not.
    const bool had_faulted = trigger.faulted;
    trigger.join.reset();
    trigger.root.spoil();
    trigger.mend(solver, faults);
    trigger.patience = trigger.faulted && !had_faulted ? 2 * trigger.patience : Derivation::any_steps;
    return;
  }
  if (observer != nullptr) trigger.patience = Derivation::any_steps;
  while (trigger.cost > trigger.patience ||
         !trigger.mend(solver, faults, trigger.patience - trigger.cost + Derivation::few_steps)) [[unlikely]] {
    try_to_join(trigger, solver);
    if (trigger.join) return;
  }
  if (trigger.tables && trigger.kept_tables() != nullptr) [[unlikely]] {
    restore_order(trigger, solver, faults);
  }
}

/// Kept tables have their answers in no order. That shows once two instances are due, or one may have to wait.
void Agenda::restore_order(Trigger& trigger, Solver& solver, Faults& faults) {
  std::size_t due = 0;
  for (const Instance& instance : due_) {
    if (instance.trigger != trigger.position || !instance.holds()) continue;
    ++due;
    trigger.may_keep_tables = trigger.may_keep_tables && !instance.desire;
  }
  if (due <= 1 && trigger.may_keep_tables) return;
  trigger.drop_tables();
  const Setting plainly(trigger.may_keep_tables, false);
  trigger.mend(solver, faults);
}

/// If the join would cost more than the tree has wasted so far, the tree gets more patience instead.
void Agenda::try_to_join(Trigger& trigger, Solver& solver) {
  std::unique_ptr<JoinPlan> plan = plan_join(trigger.trigger, solver.mind().rules);
  if (!plan) {
    trigger.patience = Derivation::any_steps;
    return;
  }
  const std::int64_t wasted = std::max(trigger.cost, trigger.patience);
  const std::int64_t listing = Derivation::steps_a_row * plan->facts_in(solver.mind().facts);
  trigger.patience = std::max(2 * wasted + 1, listing);
  if (wasted < listing) return;
  auto join = std::make_unique<Join>(solver.bindings().terms(), *this, trigger, std::move(plan));
  if (!join->gather(solver, 4 * wasted)) return;
  trigger.cut_down();
  for (Instance* instance : lapsed_) {
    if (instance->trigger == trigger.position && instance->fired) join->adopt(*instance);
  }
  trigger.join = std::move(join);
}

void Agenda::forget_lapsed() {
  for (Instance* instance : lapsed_) {
    instance->lapsed = false;
    if (instance->holds()) continue;
    if (observer != nullptr) observer->forgotten(*instance);
    instances_.erase(instances_.find(instance->key, [&](const Instance* other) { return other == instance; }));
    delete instance;
  }
  lapsed_.clear();
}

void Agenda::sort_in_firing_order(std::vector<Instance*>& due) {
  struct Place {
    std::uint32_t trigger;
    std::uint64_t desire;
    const Solution* solution;
    Instance* instance;
  };
  std::vector<Place> places;
  places.reserve(due.size());
  for (Instance* instance : due) {
    places.push_back(
        {instance->trigger, instance->desire ? instance->desire->age : 0, &instance->first_solution(), instance});
  }
  const auto before = [](const Place& left, const Place& right) {
    if (left.trigger != right.trigger) return left.trigger < right.trigger;
    return left.desire != right.desire ? left.desire < right.desire : precedes(*left.solution, *right.solution);
  };
  if (std::ranges::is_sorted(places, before)) return;
  std::ranges::sort(places, before);
  std::ranges::transform(places, due.begin(), &Place::instance);
}

void Agenda::restart(std::uint32_t trigger) {
  const Rule& rule = triggers_[trigger]->trigger;
  triggers_[trigger].reset();
  spoilt_.erase_if([&](std::uint32_t position) { return position == trigger; });
  triggers_[trigger] = std::make_unique<Trigger>(*this, rule, trigger);
}

void Agenda::note_spoilt(const Derivation& derivation) {
  spoilt_.push_back(derivation.position);
  if (observer != nullptr) observer->stirred();
}

void Agenda::gained(Instance& instance) {
  if (instance.is_linked() && instance.desire) instance.desire->has_disorder = true;
  note_holding(instance);
}

void Agenda::lost(Instance& instance) {
  if (!instance.holds()) return note_lapsed(instance);
  if (instance.desire) instance.desire->has_disorder = true;
}

Instance& Agenda::instance(std::uint32_t trigger, const Instance::Values& values, Desire* desire,
                           std::uint64_t conversation) {
  const std::uint64_t key = instance_key(trigger, span_of(values), desire, conversation);
  Instance* const* known = instances_.find(key, [&](const Instance* other) {
    return other->trigger == trigger && other->desire == desire && other->conversation == conversation &&
           other->values == values;
  });
  if (known != nullptr) return **known;
  Instance& made = *instances_.insert(key, new Instance(*this, trigger, values, desire, conversation));
  made.key = key;
  if (observer != nullptr) observer->made(made);
  return made;
}

void Agenda::mark(Terms& terms) const {
  for (const auto& trigger : triggers_) {
    trigger->mark(terms);
    if (trigger->join) trigger->join->mark(terms);
  }
  for_each_instance([&](const Instance& instance) {
    for (const Term value : instance.values) terms.mark(value);
  });
}

}  // namespace tropism
