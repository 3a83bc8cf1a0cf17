// A trigger whose instances are found only as their turn comes.
//
// Each segment of its condition has a small tree of its own, and what they could multiply to is never built. A *pass*
// is the join's part in one `trigger_all`. It looks only at the combinations that have a new row, or that a row of a
// negation has ceased to rule out: all others have fired. Those that have fired are all that it keeps.
#pragma once

#include <boost/intrusive/set.hpp>

#include "engine/mind/agenda.hpp"
#include "engine/mind/join_search.hpp"

namespace tropism {

class Join {
 public:
  Join(Terms& terms, Agenda& agenda, Trigger& trigger, std::unique_ptr<JoinPlan> plan);
  Join(const Join&) = delete;
  Join& operator=(const Join&) = delete;
  ~Join();

  [[nodiscard]] std::uint32_t position() const { return trigger_.position; }

  /// Brings the rows up to date, and lets the fired instances lapse that no longer hold. False if a segment needs more
  /// steps than that, or has met something that only the trigger's own tree can judge.
  bool gather(Solver& solver, std::int64_t allowance);
  /// Upholds an instance that had fired before there was a join, if it holds.
  void adopt(Instance& instance);

  /// Whether any instance is due.
  bool begin(Firing& firing);
  Instance* next(Solver& solver, Faults& faults, Firing& firing);
  /// For the one that `next` gave.
  void note_fired(Instance& instance, Solver& solver, Faults& faults);
  void mark(Terms& terms) const;

 private:
  struct Combination;

  /// Finds a combination by one of its rows, or by the keys that it shares with a negation.
  struct Tie : boost::intrusive::set_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
    friend bool operator<(const Tie& left, const Tie& right) { return left.key < right.key; }

    std::uint64_t key = 0;
    Combination* combination = nullptr;
  };

  bool is_fit(const Segment& segment);
  bool has_fit_keys(const Segment& segment, const Row& row);
  void settle(Segment& segment);
  void follow(Solver& solver, Faults& faults);
  std::optional<JoinLead> find_due(Firing& firing);
  Instance& instance_of(const JoinLead& lead);
  void uphold(Instance& instance, const JoinLead& lead);
  std::vector<Combination*> tied_by(std::uint64_t key);

  Terms& terms_;
  Agenda& agenda_;
  Trigger& trigger_;
  std::unique_ptr<JoinPlan> plan_;
  std::deque<Segment> segments_;
  std::deque<Segment> negations_;
  JoinSearch search_{terms_, *plan_, segments_, negations_};
  boost::intrusive::multiset<Tie, boost::intrusive::constant_time_size<false>> ties_;
  /// The tests that order their keys. Each has seen only one kind of term, so none can be a rule error.
  std::vector<std::pair<KeySet, std::optional<Kind>>> kinds_;
  std::vector<JoinLead> seeds_;
  JoinLead current_;
  std::uint64_t pass_ = 0;
  /// Some segment is empty, and those after it are left as they are.
  bool is_empty_ = false;
  /// The trigger's tree has been grown again, and the next `gather` will fail.
  bool is_unfit_ = false;
};

}  // namespace tropism
