// A condition taken apart into segments that can each be solved alone, and the ways in which those must agree.
//
// Solutions of the whole are in the order of those of the first segment, then of the second, and so on. A segment meets
// every rule error that the whole could, and perhaps others.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "engine/mind/facts.hpp"
#include "engine/mind/key_sum.hpp"
#include "language/compile/rule_set.hpp"

namespace tropism {

struct KeyTest {
  std::uint32_t left;
  Sense sense;
  std::uint32_t right;

  [[nodiscard]] KeySet keys() const { return key_bit(left) | key_bit(right); }
};

struct SegmentPlan {
  struct Column {
    /// Among a row's values.
    std::uint32_t place;
    std::uint32_t key;
  };

  /// Its `named` slots give a row's values.
  Rule rule;
  /// So many of them tell rows apart. The rest are worked out from those.
  std::size_t identity = 0;
  std::vector<Column> columns;
  KeySet keys = 0;
  /// Only one segment can supply an instance's desire and message.
  bool is_carrier = false;
  /// Only one that comes first can have rows with desires, since those decide the order.
  bool is_first = false;
  /// It stands before others that are written first. That keeps the order only if no desire has several rows.
  bool is_moved_up = false;

  // A negation's rows rule combinations out.
  bool is_negation = false;
  /// The keys that it shares.
  KeySet joined = 0;
  /// Those and all that its tests compare its own with.
  KeySet needs = 0;
  /// Each has its own key on the left.
  std::vector<KeyTest> tests;
};

struct JoinPlan {
  /// How many facts its segments would list, as far as can be told.
  [[nodiscard]] std::int64_t facts_in(const Facts& facts) const;

  std::deque<SegmentPlan> segments;
  std::deque<SegmentPlan> negations;
  std::vector<KeyTest> tests;
  std::vector<SumTest> sum_tests;
  /// The slots that no segment has.
  std::vector<std::pair<std::uint32_t, KeySum>> sums;
  /// The keys in those. They must be numbers, and no further from 0 than `limit`.
  KeySet summed = 0;
  double limit = KeySum::exact;
  std::uint32_t key_count = 0;
  std::uint32_t frame_size = 0;
  std::deque<Goal> goals;
};

/// Null if the condition does not come apart.
std::unique_ptr<JoinPlan> plan_join(const Rule& trigger, const RuleSet& rules);

}  // namespace tropism
