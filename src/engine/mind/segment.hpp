// One segment of a join: its distinct solutions as rows, in order, under indexes on their keys.
//
// A row is *listed* while a search is to find it. That is so if it held when the `trigger_all` began and still does;
// for a negation, if it did or does.
#pragma once

#include <deque>
#include <optional>

#include "base/treap.hpp"
#include "engine/mind/derivation.hpp"
#include "engine/mind/join_plan.hpp"

namespace tropism {

struct Row;
struct RowIndex;

/// A row in one index.
struct RowEntry : treap::Node<RowEntry>, Pooled {
  void sum_up();

  Row* row = nullptr;
  RowIndex* index = nullptr;
  std::uint64_t bucket = 0;
  RowEntry* sibling = nullptr;
  /// For the index's ranged key.
  Term value;
  // Of all from here down.
  Term least;
  Term greatest;
  std::uint64_t newest = 0;
  std::uint64_t size = 0;
};

struct Row final : Instance, Hook<Row> {
  using Instance::Instance;

  [[nodiscard]] bool is_listed() const { return entries != nullptr; }

  /// Its first solution's way through the tree when the `trigger_all` began. Rows are in the order of these.
  boost::container::small_vector<std::uint64_t, 5> place;
  RowEntry* entries = nullptr;
  std::uint64_t serial = 0;
  /// The first pass that has yet to combine it with all other rows.
  std::uint64_t since = 0;
  std::uint64_t listed_for = 0;  // its `newest_message` then
  /// It held, and did not wait, when the `trigger_all` began.
  bool is_present = false;
  /// It has been listed at some time since then.
  bool was_listed = false;
  bool is_holding = false;
};

inline bool operator<(const Row& left, const Row& right) {
  return left.place != right.place ? left.place < right.place : left.serial < right.serial;
}

/// Whether none of the tests fails whose keys are bound.
bool passes(const Keys& keys, const std::vector<KeyTest>& tests);
std::uint64_t hash_of(const Keys& keys, KeySet wanted);

/// Which rows are wanted, of those that agree with some keys.
struct RowFilter {
  /// Adds `key SENSE value`, unless it is about another key than before.
  void narrow(std::uint32_t key, Sense sense, Term value);
  [[nodiscard]] bool overlaps(Term least, Term greatest) const;

  std::uint64_t since = 0;
  std::optional<std::uint32_t> ranged;
  boost::container::small_vector<std::pair<Sense, Term>, 2> limits;
  /// Null unless the ranged key is in some of its sums.
  const JoinPlan* sums = nullptr;
  const Keys* keys = nullptr;
};

struct RowIndex {
  KeySet keys = 0;
  std::optional<std::uint32_t> ranged;
  KeyMap<RowEntry*> buckets;
};

/// The first that passes the filter, of those in a bucket that come after `from`, or are `from` if that is `included`.
Row* first_row(const RowEntry* bucket, const RowFilter& filter, const Row* from = nullptr, bool included = false);

class Segment final : public Keeper, Faults {
 public:
  /// `owner` is woken by any change.
  Segment(const SegmentPlan& its_plan, Tree& owner, std::uint32_t trigger);
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment();

  /// False if it needs more steps than that.
  bool mend(Solver& solver, std::int64_t allowance);
  [[nodiscard]] bool is_empty() const { return holding_ == 0; }
  [[nodiscard]] bool has_erred() const { return derivation_.faulted; }
  [[nodiscard]] bool has_run_away() const { return derivation_.in_one_piece; }

  /// Those that may have changed since `begin_pass` or `follow`.
  [[nodiscard]] const List<Row, Row>& touched() const { return touched_; }
  void touch(Instance& row);
  /// Lists the rows as they are now. `gone` are to be given to `forget`.
  void begin_pass(std::uint64_t pass, std::vector<Row*>& come, std::vector<Row*>& gone);
  void forget(Row& row);
  /// Within a pass. Returns whether a combination may have become possible again.
  bool follow(std::uint64_t pass);
  /// Until it is touched again.
  static void withhold(Row& row);

  /// How many rows have been listed anew for this pass, at most.
  [[nodiscard]] std::uint64_t new_rows() const { return new_rows_; }
  /// The listed rows with these values, and perhaps a few others. Null if there are none.
  const RowEntry* bucket(const Keys& keys, KeySet known, std::optional<std::uint32_t> ranged);
  [[nodiscard]] Row* find(std::span<const Term> identity, const Desire* desire, std::uint64_t conversation) const;
  /// False if they disagree.
  bool bind(const Row& row, Keys& keys, KeySet wanted = ~KeySet{0}) const;
  void mark(Terms& terms) const;

  const SegmentPlan& plan;

 private:
  Instance& instance(std::uint32_t trigger, const Instance::Values& values, Desire* desire,
                     std::uint64_t conversation) override;
  void note_spoilt(const Derivation& /*derivation*/) override { owner_.wake(); }
  void gained(Instance& instance) override { touch(instance); }
  void lost(Instance& instance) override { touch(instance); }
  void rule_error(Mind& /*mind*/, const Rule& /*rule*/, const RuleError& /*error*/) override {}

  void enter(Row& row, RowIndex& index) const;
  void list(Row& row, std::uint64_t since);
  static void unlist(Row& row);
  void update(Row& row, std::uint64_t pass);

  Tree& owner_;
  KeyMap<Row*> rows_;
  std::deque<RowIndex> indexes_{1};
  List<Row, Row> touched_;
  /// Those that `follow` has seen.
  List<Row, Row> followed_;
  std::uint64_t serials_ = 0;
  std::uint64_t holding_ = 0;
  std::uint64_t newly_listed_ = 0;
  std::uint64_t new_rows_ = 0;
  Derivation derivation_;
};

}  // namespace tropism
