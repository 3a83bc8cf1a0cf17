#include "engine/mind/agenda.hpp"

#include <algorithm>

namespace tropism {
namespace {

void sort_in_firing_order(std::vector<Instance*>& due) {
  struct Place {
    std::uint32_t trigger;
    std::uint64_t desire;
    const Solution* solution;
    Instance* instance;
  };
  std::vector<Place> places;
  places.reserve(due.size());
  for (Instance* instance : due) {
    const Solution& first = *std::ranges::min_element(instance->solutions, precedes);
    places.push_back({instance->trigger, instance->desire ? instance->desire->age : 0, &first, instance});
  }
  const auto before = [](const Place& left, const Place& right) {
    if (left.trigger != right.trigger) return left.trigger < right.trigger;
    return left.desire != right.desire ? left.desire < right.desire : precedes(*left.solution, *right.solution);
  };
  if (std::ranges::is_sorted(places, before)) return;
  std::ranges::sort(places, before);
  std::ranges::transform(places, due.begin(), &Place::instance);
}

}  // namespace

Agenda::Agenda(std::span<const Rule* const> triggers, std::span<const Term> its_given) : given(its_given) {
  derivations_.reserve(triggers.size());
  for (const Rule* trigger : triggers) {
    derivations_.push_back(
        std::make_unique<Derivation>(*this, *trigger, static_cast<std::uint32_t>(derivations_.size())));
  }
}

Agenda::~Agenda() {
  observer = nullptr;
  derivations_.clear();
  instances_.for_each([](const Instance* instance) { delete instance; });
}

void Agenda::gather(Solver& solver, Faults& faults, std::vector<Instance*>& due) {
  if (spoilt_.size() > 1) std::ranges::sort(spoilt_);
  for (const std::uint32_t position : spoilt_) {
    derivations_[position]->mend(solver, faults);
    derivations_[position]->listed = false;
  }
  spoilt_.clear();

  for (Instance* instance : lapsed_) {
    instance->lapsed = false;
    if (instance->holds()) continue;
    if (observer != nullptr) observer->forgotten(*instance);
    instances_.erase(instances_.find(instance->key, [&](const Instance* other) { return other == instance; }));
    delete instance;
  }
  lapsed_.clear();

  due.clear();
  for (Instance& instance : due_) due.push_back(&instance);
  if (due.size() > 1) sort_in_firing_order(due);
}

bool Agenda::take(Instance& instance, Solver& solver, Faults& faults) {
  derivations_[instance.trigger]->mend(solver, faults);
  instance.unlink();
  return instance.holds();
}

void Agenda::note_fired(Instance& instance, Solver& solver, Faults& faults) {
  instance.fired = true;
  instance.fired_for = instance.newest_message;
  derivations_[instance.trigger]->mend(solver, faults);
  instance.fired = instance.holds();
  if (observer != nullptr) observer->fired(instance);
}

void Agenda::restart(std::uint32_t trigger) {
  const Rule& rule = derivations_[trigger]->trigger;
  derivations_[trigger].reset();
  spoilt_.erase_if([&](std::uint32_t position) { return position == trigger; });
  derivations_[trigger] = std::make_unique<Derivation>(*this, rule, trigger);
}

std::uint64_t instance_key(std::uint32_t trigger, const Instance::Values& values, const Desire* desire,
                           std::uint64_t conversation) {
  std::uint64_t key = mix(mix(conversation, trigger + 1), desire == nullptr ? 0 : desire->age);
  for (const Term value : values) key = combine(key, value.is_ground() ? value.hash() : 0);
  return key;
}

Instance& Agenda::instance(std::uint32_t trigger, const Instance::Values& values, Desire* desire,
                           std::uint64_t conversation) {
  const std::uint64_t key = instance_key(trigger, values, desire, conversation);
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
  for (const auto& derivation : derivations_) {
    derivation->root.mark(terms);
    if (derivation->aggregates) derivation->aggregates->mark(terms);
  }
  for_each_instance([&](const Instance& instance) {
    for (const Term value : instance.values) terms.mark(value);
  });
}

}  // namespace tropism
