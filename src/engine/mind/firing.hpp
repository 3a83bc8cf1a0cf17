// Which instance fires next, in one `trigger_all`.
#pragma once

#include <functional>
#include <vector>

#include "engine/mind/agenda.hpp"

namespace tropism {

/// The filter: a desire has one pursuit at a time, so an instance that would start another waits until that ends.
class Firing {
 public:
  /// Says whether an instance reacts to a conversation of its desire's pursuit, and so is part of that.
  using IsInPursuit = std::function<bool(const Instance&)>;

  Firing(Solver& solver, Faults& faults, IsInPursuit is_in_pursuit)
      : solver_(solver), faults_(faults), is_in_pursuit_(std::move(is_in_pursuit)) {}

  /// Those that may fire are the ones that hold now, have not fired and need not wait.
  void begin(Agenda& agenda);
  /// The first of them that still holds, and still need not wait. Null if there is none.
  Instance* next() { return is_over() ? nullptr : find_next(); }
  /// After its effects. If they made it false, it may fire again.
  void note_fired(Instance& instance);

  /// Sets the row of a join aside if its desire is pursued, or was when this began.
  bool holds_back(Instance& row);

 private:
  [[nodiscard]] bool must_wait(const Instance& instance) const {
    return instance.desire && instance.desire->pursued > 0 && !is_in_pursuit_(instance);
  }
  static List<Instance, Agenda>& queue_of(const Instance& instance);
  static void set_aside(Instance& instance);
  void filter();
  void add_released();
  [[nodiscard]] bool is_over() const { return place_ == due_.size() && queue_ == nullptr && joins_.empty(); }
  Instance* find_next();
  // Each gives null if it has passed over one, or come to an end.
  Instance* take_queued();
  Instance* take_joined();
  Instance* take_due();

  Solver& solver_;
  Faults& faults_;
  IsInPursuit is_in_pursuit_;
  Agenda* agenda_ = nullptr;
  std::vector<Instance*> due_;
  std::size_t place_ = 0;
  /// Those of `due_` that stand for their whole queue, in rising order of address.
  std::vector<const Instance*> heads_;
  /// The one that is being gone through.
  List<Instance, Agenda>* queue_ = nullptr;
  /// Last first.
  std::vector<Join*> joins_;
};

}  // namespace tropism
