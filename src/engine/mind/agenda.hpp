// The instances of one agent's triggers: which hold, which have fired, and which are due.
#pragma once

#include "engine/mind/derivation.hpp"

namespace tropism {

/// A trigger with values for its named variables, the desire it matched, and the conversation of its message.
struct Instance : Hook<Agenda>, Pooled {
  using Values = boost::container::small_vector<Term, 3>;

  // NOLINTNEXTLINE(modernize-pass-by-value): values that lie inside the vector cannot be moved
  Instance(Agenda& its_agenda, std::uint32_t its_trigger, const Values& its_values, Desire* its_desire,
           std::uint64_t its_conversation)
      : agenda(its_agenda),
        trigger(its_trigger),
        desire(its_desire),
        conversation(its_conversation),
        values(its_values) {}

  [[nodiscard]] bool holds() const { return !solutions.empty(); }
  [[nodiscard]] bool is_spent() const { return fired && newest_message <= fired_for; }

  Agenda& agenda;
  std::uint32_t trigger;
  bool fired = false;
  bool lapsed = false;
  Ref<Desire> desire;
  std::uint64_t conversation;  // its key, or 0
  std::uint64_t newest_message = 0;
  std::uint64_t fired_for = 0;
  std::uint64_t key = 0;
  List<Solution, Instance> solutions;
  Values values;
};

std::uint64_t instance_key(std::uint32_t trigger, const Instance::Values& values, const Desire* desire,
                           std::uint64_t conversation);

/// Hears of each instance that comes, fires or goes.
class AgendaObserver {
 public:
  virtual void made(Instance& instance) = 0;
  virtual void fired(Instance& instance) = 0;
  virtual void forgotten(Instance& instance) = 0;
  /// The next `gather` may find something new.
  virtual void stirred() {}

 protected:
  ~AgendaObserver() = default;
};

class Agenda : public Pooled {
 public:
  /// The conditions begin with their first slots as `given`, which must outlive it.
  explicit Agenda(std::span<const Rule* const> triggers, std::span<const Term> its_given = {});
  Agenda(const Agenda&) = delete;
  Agenda& operator=(const Agenda&) = delete;
  ~Agenda();

  [[nodiscard]] bool is_quiet() const { return spoilt_.empty() && lapsed_.empty() && due_.empty(); }

  /// Begins a `trigger_all`: forgets the instances that no longer hold, and gives those that are due, in order.
  void gather(Solver& solver, Faults& faults, std::vector<Instance*>& due);
  /// Takes a gathered instance off the agenda, and says whether it still holds.
  bool take(Instance& instance, Solver& solver, Faults& faults);
  /// After its effects. If they made it false, it may fire again.
  void note_fired(Instance& instance, Solver& solver, Faults& faults);
  /// The desire's pursuits have ended.
  void release(Desire& desire) { due_.splice(due_.end(), desire.waiting); }

  /// The trigger's instances will be found again from the beginning.
  void restart(std::uint32_t trigger);

  /// Finds or makes one.
  Instance& instance(std::uint32_t trigger, const Instance::Values& values, Desire* desire, std::uint64_t conversation);
  template <class Visit>
  void for_each_instance(Visit visit) const {
    instances_.for_each([&](Instance* instance) { visit(*instance); });
  }
  [[nodiscard]] Derivation& derivation(std::uint32_t trigger) const { return *derivations_[trigger]; }
  void mark(Terms& terms) const;

  // What the derivations report.
  void note_spoilt(const Derivation& derivation) {
    spoilt_.push_back(derivation.position);
    if (observer != nullptr) observer->stirred();
  }
  void note_holding(Instance& instance) {
    if (!instance.is_spent() && !instance.is_linked()) due_.push_back(instance);
  }
  void note_lapsed(Instance& instance) {
    if (!std::exchange(instance.lapsed, true)) lapsed_.push_back(&instance);
    if (observer != nullptr) observer->stirred();
  }

  AgendaObserver* observer = nullptr;
  std::span<const Term> given;

 private:
  ThinVector<std::uint32_t> spoilt_;
  ThinVector<Instance*> lapsed_;
  List<Instance, Agenda> due_;
  KeyMap<Instance*> instances_;
  ThinVector<std::unique_ptr<Derivation>> derivations_;
};

}  // namespace tropism
