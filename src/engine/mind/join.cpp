#include "engine/mind/join.hpp"

#include <algorithm>
#include <cmath>

namespace tropism {
namespace {

std::uint64_t tie_of(const void* row_or_negation, std::uint64_t keys = 0) {
  return mix(std::bit_cast<std::uintptr_t>(row_or_negation), keys);
}

}  // namespace

/// It upholds a fired instance, in place of the solutions of a tree.
struct Join::Combination final : Solution {
  Combination(Instance& its_instance, const JoinLead& lead, std::size_t tie_count)
      : Solution(nullptr, 0, its_instance), keys(lead.keys), ties(tie_count) {}

  Keys keys;
  ThinVector<Tie> ties;
};

Join::Join(Terms& terms, Agenda& agenda, Trigger& trigger, std::unique_ptr<JoinPlan> plan)
    : terms_(terms), agenda_(agenda), trigger_(trigger), plan_(std::move(plan)) {
  const auto note = [&](const std::vector<KeyTest>& tests) {
    for (const KeyTest& test : tests) {
      if (test.sense != Sense::unequal) kinds_.emplace_back(test.keys(), std::nullopt);
    }
  };
  note(plan_->tests);
  for (const SegmentPlan& segment : plan_->segments) segments_.emplace_back(segment, trigger, position());
  for (const SegmentPlan& negation : plan_->negations) {
    negations_.emplace_back(negation, trigger, position());
    note(negation.tests);
  }
}

Join::~Join() {
  while (!ties_.empty()) delete ties_.begin()->combination;
}

bool Join::has_fit_keys(const Segment& segment, const Row& row) {
  return std::ranges::all_of(segment.plan.columns, [&](const SegmentPlan::Column& column) {
    const Term value = row.values[column.place];
    if (!value.is_ground()) return false;
    if ((plan_->summed & key_bit(column.key)) != 0 && (!value.is_number() || std::abs(value.real()) > plan_->limit))
      return false;
    return std::ranges::all_of(kinds_, [&](auto& test) {
      auto& [keys, kind] = test;
      const Kind own = value.is_number() ? Kind::real : value.kind();
      return (keys & key_bit(column.key)) == 0 || (kind = kind.value_or(own)) == own;
    });
  });
}

bool Join::is_fit(const Segment& segment) {
  if (segment.has_run_away() || (segment.has_erred() && (segment.plan.is_negation || !trigger_.faulted))) return false;
  const SegmentPlan& plan = segment.plan;
  const auto carries_rightly = [&](const Row& row) {
    if (!row.desire) return plan.is_carrier || row.conversation == 0;
    return plan.is_carrier && plan.is_first && (!plan.is_moved_up || row.desire->facts.size() == 1);
  };
  return std::ranges::all_of(segment.touched(), [&](const Row& row) {
    return !row.holds() || ((plan.is_negation || carries_rightly(row)) && has_fit_keys(segment, row));
  });
}

bool Join::gather(Solver& solver, std::int64_t allowance) {
  if (is_unfit_) return false;
  ++pass_;
  seeds_.clear();
  is_empty_ = false;
  for (auto* group : {&segments_, &negations_}) {
    for (Segment& segment : *group) {
      if (!segment.mend(solver, allowance) || !is_fit(segment)) return false;
      settle(segment);
      is_empty_ = segment.is_empty() && !segment.plan.is_negation;
      if (is_empty_) return true;
    }
  }
  return true;
}

std::vector<Join::Combination*> Join::tied_by(std::uint64_t key) {
  Tie probe;
  probe.key = key;
  std::vector<Combination*> found;
  for (auto [tie, end] = ties_.equal_range(probe); tie != end; ++tie) found.push_back(tie->combination);
  return found;
}

void Join::settle(Segment& segment) {
  std::vector<Row*> come;
  std::vector<Row*> gone;
  segment.begin_pass(pass_, come, gone);
  const auto seed_of = [&](const Row& row) {
    JoinLead seed = search_.seed();
    segment.bind(row, seed.keys, segment.plan.joined);
    return seed;
  };
  if (!segment.plan.is_negation) come.clear();
  for (const Row* row : come) {
    for (const Combination* each : tied_by(tie_of(&segment, hash_of(seed_of(*row).keys, segment.plan.joined)))) {
      if (JoinSearch::rules_out(segment, *row, each->keys)) delete each;
    }
  }
  boost::unordered_flat_set<std::uint64_t> seeded;
  for (Row* row : gone) {
    if (!segment.plan.is_negation) {
      for (const Combination* each : tied_by(tie_of(row))) delete each;
    } else if (row->was_listed) {
      if (JoinLead seed = seed_of(*row); seeded.insert(hash_of(seed.keys, segment.plan.joined)).second)
        seeds_.push_back(std::move(seed));
    }
    segment.forget(*row);
  }
}

void Join::adopt(Instance& instance) {
  std::vector<Term> frame(plan_->frame_size);
  for (std::size_t place = 0; place < instance.values.size(); ++place)
    frame[trigger_.trigger.named[place]] = instance.values[place];
  JoinLead lead = search_.seed();
  for (const Segment& segment : segments_) {
    const std::vector<std::uint32_t>& slots = segment.plan.rule.named;
    std::vector<Term> identity;
    for (const std::uint32_t slot : std::span(slots).first(segment.plan.identity)) identity.push_back(frame[slot]);
    Row* row = segment.plan.is_carrier ? segment.find(identity, instance.desire.get(), instance.conversation)
                                       : segment.find(identity, nullptr, 0);
    if (row == nullptr || !segment.bind(*row, lead.keys)) return;
    for (std::size_t place = 0; place < slots.size(); ++place) frame[slots[place]] = row->values[place];
    lead.rows.push_back(row);
  }
  const auto agrees = [&](const auto& sum) {
    return !frame[sum.first] || frame[sum.first] == sum.second.value(terms_, lead.keys);
  };
  if (std::ranges::all_of(plan_->sums, agrees) && search_.may_pass(lead.keys) && !search_.is_ruled_out(lead.keys))
    uphold(instance, lead);
}

void Join::uphold(Instance& instance, const JoinLead& lead) {
  auto& combination = *new Combination(instance, lead, segments_.size() + negations_.size());
  Tie* tie = combination.ties.begin();
  for (const Row* row : lead.rows) tie++->key = tie_of(row);
  for (const Segment& negation : negations_) tie++->key = tie_of(&negation, hash_of(lead.keys, negation.plan.joined));
  for (Tie& each : combination.ties) {
    each.combination = &combination;
    ties_.insert(each);
  }
  // The pass finds it if it is due.
  instance.unlink();
}

bool Join::begin(Firing& firing) {
  if (is_empty_) return false;
  const JoinLead whole = search_.seed();
  bool is_all_new = std::ranges::any_of(seeds_, [](const JoinLead& seed) { return seed.keys.bound == 0; });
  for (std::size_t depth = 0; depth < segments_.size(); ++depth) {
    const RowEntry* all = segments_[depth].bucket(whole.keys, 0, std::nullopt);
    if (all == nullptr) return false;
    if (all->newest < pass_) continue;
    is_all_new = is_all_new || segments_[depth].new_rows() >= all->size;
    seeds_.emplace_back(whole).new_in = depth;
  }
  search_.begin(pass_, is_all_new ? std::vector{whole} : std::move(seeds_));
  std::optional<JoinLead> first = find_due(firing);
  if (first) search_.put_back(std::move(*first));
  return first.has_value();
}

/// One that is made here lapses, unless it comes to be upheld.
Instance& Join::instance_of(const JoinLead& lead) {
  boost::container::small_vector<Term, 16> frame(plan_->frame_size);
  const Row* carrier = lead.rows.front();
  for (std::size_t depth = 0; depth < lead.rows.size(); ++depth) {
    const SegmentPlan& plan = segments_[depth].plan;
    if (plan.is_carrier) carrier = lead.rows[depth];
    for (std::size_t place = 0; place < plan.rule.named.size(); ++place)
      frame[plan.rule.named[place]] = lead.rows[depth]->values[place];
  }
  for (const auto& [slot, sum] : plan_->sums) frame[slot] = sum.value(terms_, lead.keys);
  Instance::Values values;
  for (const std::uint32_t slot : trigger_.trigger.named) values.push_back(frame[slot]);
  Instance& instance = agenda_.instance(position(), values, carrier->desire.get(), carrier->conversation);
  instance.newest_message = std::max(instance.newest_message, carrier->listed_for);
  if (!instance.holds()) agenda_.note_lapsed(instance);
  return instance;
}

std::optional<JoinLead> Join::find_due(Firing& firing) {
  std::optional<JoinLead> lead = search_.find(firing);
  while (lead && instance_of(*lead).is_spent()) lead = search_.find(firing);
  return lead;
}

/// Within a pass, after anything that may have changed the mind.
void Join::follow(Solver& solver, Faults& faults) {
  bool has_revived = false;
  for (auto* group : {&segments_, &negations_}) {
    for (Segment& segment : *group) {
      if (is_empty_) break;
      segment.mend(solver, Derivation::any_steps);
      if (!is_fit(segment) && !std::exchange(is_unfit_, true)) trigger_.root.spoil();
      // The tree then says what holds, and the rows only what did.
      if (is_unfit_) break;
      has_revived = segment.follow(pass_) || has_revived;
      is_empty_ = segment.is_empty() && !segment.plan.is_negation;
    }
  }
  trigger_.mend(solver, faults);
  if (has_revived && !is_empty_) search_.restart();
}

Instance* Join::next(Solver& solver, Faults& faults, Firing& firing) {
  follow(solver, faults);
  while (std::optional<JoinLead> lead = is_empty_ ? std::nullopt : find_due(firing)) {
    current_ = std::move(*lead);
    search_.go_past(current_);
    Instance& instance = instance_of(current_);
    if (!is_unfit_) return &instance;
    if (std::ranges::none_of(instance.solutions, [](const Solution& each) { return each.parent != nullptr; })) continue;
    instance.unlink();
    return &instance;
  }
  return nullptr;
}

void Join::note_fired(Instance& instance, Solver& solver, Faults& faults) {
  if (instance.holds() && instance.solutions.front().parent == nullptr) delete &instance.solutions.front();
  follow(solver, faults);
  if (!is_unfit_ && !is_empty_ && std::ranges::all_of(current_.rows, &Row::holds) &&
      !search_.is_ruled_out(current_.keys, true))
    uphold(instance, current_);
}

void Join::mark(Terms& terms) const {
  for (const auto* group : {&segments_, &negations_}) {
    for (const Segment& segment : *group) segment.mark(terms);
  }
}

}  // namespace tropism
