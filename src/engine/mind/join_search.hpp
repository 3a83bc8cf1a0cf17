// Goes through the combinations of a join's rows in the order of firing, no further than it is asked to.
//
// A *lead* is a search that has got some way. All leads wait in one heap, ordered by the rows that they have taken, so
// any number of them can be followed and the combinations still come in order. That lets a lead start from a new row of
// any segment, or be split by the keys of a later segment that has fewer rows.
#pragma once

#include "engine/mind/segment.hpp"

namespace tropism {

class Firing;

struct JoinLead {
  static constexpr std::size_t none = ~std::size_t{0};

  /// One for each segment so far. The last is only the next to be tried.
  boost::container::small_vector<Row*, 4> rows;
  Keys keys;
  /// The segment of which it takes only new rows.
  std::size_t new_in = none;
  /// How many it has tried in the place of the last.
  std::uint64_t tried = 0;
  /// It is not to go on to others.
  bool is_last = false;
};

class JoinSearch {
 public:
  JoinSearch(Terms& terms, const JoinPlan& plan, std::deque<Segment>& segments, std::deque<Segment>& negations)
      : terms_(terms), plan_(plan), segments_(segments), negations_(negations) {}

  /// A lead with no rows, and no keys bound.
  [[nodiscard]] JoinLead seed() const;
  void begin(std::uint64_t pass, std::vector<JoinLead> seeds);
  /// Goes over again what it has ruled out, from the last combination that was given to `go_past`.
  void restart();
  /// The next, with all its keys.
  std::optional<JoinLead> find(Firing& firing);
  void put_back(JoinLead combination);
  void go_past(const JoinLead& combination) { last_ = combination.rows; }

  /// Whether no test fails whose keys are bound.
  [[nodiscard]] bool may_pass(const Keys& keys) const;
  /// Whether a listed row of a negation rules the keys out; if `only_holding`, one that still holds.
  bool is_ruled_out(const Keys& keys, bool only_holding = false);
  static bool rules_out(const Segment& negation, const Row& row, Keys keys);

 private:
  struct Choices {
    const RowEntry* bucket;
    RowFilter filter;
  };

  Choices choices(const JoinLead& lead, std::size_t depth);
  void narrow_by_sums(const Keys& keys, KeySet open, RowFilter& filter) const;
  void narrow_by_negations(const Keys& keys, KeySet open, RowFilter& filter);
  void advance(JoinLead lead, const Row* from, bool included);
  void descend(JoinLead lead);
  [[nodiscard]] KeySet compared_with(KeySet keys) const;
  [[nodiscard]] KeySet linked_to(const JoinLead& lead) const;
  bool look_ahead(const JoinLead& lead);
  void split(const JoinLead& lead, std::size_t later);
  bool may_stand(const JoinLead& lead, Firing& firing);
  void push(JoinLead lead);

  Terms& terms_;
  const JoinPlan& plan_;
  std::deque<Segment>& segments_;
  std::deque<Segment>& negations_;
  std::uint64_t pass_ = 0;
  std::vector<JoinLead> seeds_;
  std::vector<JoinLead> heap_;
  decltype(JoinLead::rows) last_;
};

}  // namespace tropism
