// The instances of one agent's triggers: which hold, which have fired, and which are due.
#pragma once

#include "engine/mind/derivation.hpp"

namespace tropism {

class Join;

/// Hears of each instance that comes, fires or goes. So all must be found at once, and no trigger is joined.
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

/// A trigger of one agent. It begins with a search tree, and goes over to a join if most of the tree's work is wasted.
struct Trigger final : Derivation {
  Trigger(Agenda& agenda, const Rule& rule, std::uint32_t its_position);
  ~Trigger() override;

  /// Its tree may cost this much, and what its firings earn.
  std::int64_t patience = 2000;
  std::unique_ptr<Join> join;
};

class Agenda final : public Keeper, public Pooled {
 public:
  /// `its_given` must outlive it.
  explicit Agenda(std::span<const Rule* const> triggers, std::span<const Term> its_given = {});
  Agenda(const Agenda&) = delete;
  Agenda& operator=(const Agenda&) = delete;
  ~Agenda();

  [[nodiscard]] bool is_quiet() const {
    return spoilt_.empty() && lapsed_.empty() && due_.empty() && released_.empty();
  }

  /// Begins a `trigger_all`: forgets the instances that no longer hold, and gives those that are due, in order. The
  /// joins that may have some are in order too.
  void gather(Solver& solver, Faults& faults, std::vector<Instance*>& due, std::vector<Join*>& joins);
  static void sort_in_firing_order(std::vector<Instance*>& due);

  void begin_pursuit(Desire& desire) const { desire.pursued_since = turn; }
  /// The desire's pursuits have ended.
  void release(Desire& desire) {
    if (desire.pursued_since != turn) desire.freed_in = turn;
    if (desire.waiting && !desire.waiting->is_linked()) released_.push_back(*desire.waiting);
  }
  /// Those that have been released since they were last taken off.
  List<Waiting, Waiting>& released() { return released_; }

  /// The trigger's instances will be found again from the beginning, by a tree.
  void restart(std::uint32_t trigger);

  Instance& instance(std::uint32_t trigger, const Instance::Values& values, Desire* desire,
                     std::uint64_t conversation) override;
  template <class Visit>
  void for_each_instance(Visit visit) const {
    instances_.for_each([&](Instance* instance) { visit(*instance); });
  }
  [[nodiscard]] Trigger& derivation(std::uint32_t trigger) const { return *triggers_[trigger]; }
  void mark(Terms& terms) const;

  void note_holding(Instance& instance) {
    if (!instance.is_spent() && !instance.is_linked()) due_.push_back(instance);
  }
  void note_lapsed(Instance& instance) {
    if (!std::exchange(instance.lapsed, true)) lapsed_.push_back(&instance);
    if (observer != nullptr) observer->stirred();
  }

  AgendaObserver* observer = nullptr;
  /// How often it has gathered.
  std::uint32_t turn = 0;

 private:
  void note_spoilt(const Derivation& derivation) override;
  void gained(Instance& instance) override;
  void lost(Instance& instance) override;

  void release_rows();
  void refresh(Trigger& trigger, Solver& solver, Faults& faults);
  void try_to_join(Trigger& trigger, Solver& solver);
  void restore_order(Trigger& trigger, Solver& solver, Faults& faults);
  void forget_lapsed();

  ThinVector<std::uint32_t> spoilt_;
  ThinVector<Instance*> lapsed_;
  List<Instance, Agenda> due_;
  List<Waiting, Waiting> released_;
  KeyMap<Instance*> instances_;
  ThinVector<std::unique_ptr<Trigger>> triggers_;
};

}  // namespace tropism
