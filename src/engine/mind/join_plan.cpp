#include "engine/mind/join_plan.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "engine/mind/conjuncts.hpp"
#include "language/term/arithmetic.hpp"

namespace tropism {
namespace {

constexpr std::size_t most_conjuncts = 64;
constexpr std::uint32_t most_keys = 64;
/// One sum may use another twice, so their size can double with each.
constexpr std::size_t most_sums = 6;
constexpr int most_sum_parts = 64;

SlotSet common(const SlotSet& left, const SlotSet& right) {
  SlotSet both;
  std::ranges::set_intersection(left, right, std::inserter(both, both.end()));
  return both;
}

bool is_operand(Term side) { return side.tag() == Term::Tag::slot || side.tag() == Term::Tag::computed; }

std::optional<Sense> comparison_in(const Goal& goal) {
  if (!is_operand(goal.a) || !is_operand(goal.b)) return std::nullopt;
  if (goal.op == Goal::Op::unequal) return Sense::unequal;
  return goal.op == Goal::Op::compare ? std::optional(goal.comparison) : std::nullopt;
}

/// A segment in the making. Its tests have slots in place of keys.
struct Draft {
  void add(const Conjunct& conjunct) {
    conjuncts.push_back(conjunct);
    slots.insert(conjunct.slots.begin(), conjunct.slots.end());
  }
  [[nodiscard]] bool has(const SlotSet& wanted) const { return std::ranges::includes(slots, wanted); }

  std::vector<Conjunct> conjuncts;
  SlotSet slots;
  std::vector<KeyTest> tests;
};

class Planner {
 public:
  Planner(const Rule& trigger, const RuleSet& rules)
      : rules_(rules), named_(trigger.named.begin(), trigger.named.end()) {
    plan_->frame_size = trigger.frame_size;
  }

  std::unique_ptr<JoinPlan> plan(const std::vector<Conjunct>& conjuncts) {
    SlotSet all;
    SlotSet wanted = named_;
    for (const Conjunct& conjunct : conjuncts) {
      wanted.merge(common(all, conjunct.slots));
      all.insert(conjunct.slots.begin(), conjunct.slots.end());
    }
    for (const Conjunct& conjunct : conjuncts) {
      if (common(conjunct.slots, wanted).empty() && !conjunct.is_carrier()) {
        guards_.emplace_back().add(conjunct);
        continue;
      }
      const SlotSet inputs = common(conjunct.slots, prefix_.slots);
      const bool is_placed = place(conjunct, inputs);
      prefix_.add(conjunct);
      if (is_placed) continue;
      // All so far is then solved as it is written.
      drafts_ = {prefix_};
      negations_.clear();
      tests_.clear();
      plan_->sum_tests.clear();
      sums_.clear();
      carrier_ = 0;
      is_moved_up_ = false;
      has_carrier_ = has_carrier_ || conjunct.is_carrier();
    }
    return guards_.size() + drafts_.size() + negations_.size() < 2 ? nullptr : finish();
  }

 private:
  bool place(const Conjunct& conjunct, const SlotSet& inputs) {
    if (std::ranges::any_of(inputs, [&](std::uint32_t slot) { return sums_.contains(slot); }))
      return place_sum(*conjunct.first);
    if (conjunct.is_carrier()) return place_carrier(conjunct, inputs);
    if (inputs.empty() || conjunct.is_listable(rules_, false)) return place_alone(conjunct);
    if (place_negation(*conjunct.first, false)) return true;
    // What binds in several ways must keep its place, or the order would change.
    const bool may_move = conjunct.is_deterministic() || inputs == conjunct.slots;
    const bool may_append = drafts_.back().has(inputs);
    Draft* home = may_move ? home_of(inputs) : (may_append ? &drafts_.back() : nullptr);
    if (home == nullptr && conjunct.first->op == Goal::Op::equal) home = home_of_equation(*conjunct.first);
    if (home != nullptr) {
      home->add(conjunct);
      return true;
    }
    // To list all that a rule's own join gives may be costly, so that comes last.
    return place_test(*conjunct.first) || place_sum(*conjunct.first) || place_negation(*conjunct.first, true) ||
           (conjunct.is_listable(rules_, true) && place_alone(conjunct));
  }

  bool place_alone(const Conjunct& conjunct) {
    drafts_.emplace_back().add(conjunct);
    return true;
  }

  /// Instances are in the order of their desires before all else.
  bool place_carrier(const Conjunct& conjunct, const SlotSet& inputs) {
    if (std::exchange(has_carrier_, true)) return false;
    if (drafts_.empty()) return place_alone(conjunct);
    if (!conjunct.is_listable(rules_, false) || !std::ranges::includes(named_, inputs)) return false;
    is_moved_up_ = conjunct.first->op == Goal::Op::desire;
    carrier_ = is_moved_up_ ? 0 : drafts_.size();
    drafts_.emplace(drafts_.begin() + static_cast<std::ptrdiff_t>(carrier_))->add(conjunct);
    return true;
  }

  /// Of those that have the slots, the one with the fewest others.
  Draft* home_of(const SlotSet& slots) {
    Draft* home = nullptr;
    for (Draft& draft : drafts_) {
      if (draft.has(slots) && (home == nullptr || draft.slots.size() < home->slots.size())) home = &draft;
    }
    return home;
  }

  /// `X = Y + 1` goes where Y is, and X is then a key.
  Draft* home_of_equation(const Goal& goal) {
    for (const auto& [variable, value] : {std::pair(goal.a, goal.b), std::pair(goal.b, goal.a)}) {
      if (variable.tag() != Term::Tag::slot || !named_.contains(variable.slot_index()) || !is_operand(value)) continue;
      if (Draft* home = home_of(slots_in(value))) return home;
    }
    return nullptr;
  }

  /// A slot of the draft that has the operand's value.
  std::uint32_t slot_for(Term operand, Draft& draft) {
    if (operand.tag() == Term::Tag::slot) return operand.slot_index();
    Goal& goal = plan_->goals.emplace_back();
    goal.op = Goal::Op::equal;
    goal.a = Term::slot(plan_->frame_size++, &no_functor);
    goal.b = operand;
    draft.add({&goal, nullptr, slots_in(&goal)});
    return goal.a.slot_index();
  }

  bool place_test(const Goal& goal) {
    const std::optional<Sense> sense = comparison_in(goal);
    Draft* left = sense ? home_of(slots_in(goal.a)) : nullptr;
    Draft* right = sense ? home_of(slots_in(goal.b)) : nullptr;
    if (!sense || left == nullptr || right == nullptr) return false;
    tests_.push_back({slot_for(goal.a, *left), *sense, slot_for(goal.b, *right)});
    return true;
  }

  /// With slots in place of keys. What one segment can work out is left to it.
  std::optional<KeySum> sum_for(Term operand) {
    if (operand.is_ground()) return operand.is_number() ? std::optional(KeySum{.number = operand}) : std::nullopt;
    if (!is_operand(operand) && !operand.is_member()) return std::nullopt;
    if (Draft* home = home_of(slots_in(operand))) return KeySum{.key = slot_for(operand, *home)};
    if (operand.tag() == Term::Tag::slot) {
      const auto known = sums_.find(operand.slot_index());
      return known == sums_.end() ? std::nullopt : std::optional(known->second);
    }
    KeySum sum{.operation = operand.node()->functor};
    for (const Term arg : operand.args()) {
      std::optional<KeySum> part =
          KeySum::may_use(*sum.operation) && ++sum_parts_ < most_sum_parts ? sum_for(arg) : std::nullopt;
      if (!part) return std::nullopt;
      sum.args.push_back(std::move(*part));
    }
    return sum;
  }

  /// A comparison, or `Left = Stock - Wanted`.
  bool place_sum(const Goal& goal) {
    using enum Goal::Op;
    if (goal.op != compare && goal.op != equal && goal.op != unequal) return false;
    const bool binds =
        goal.op == equal && goal.a.tag() == Term::Tag::slot && !prefix_.slots.contains(goal.a.slot_index());
    const std::vector<Draft> before = drafts_;
    std::optional<KeySum> left = binds ? KeySum{} : sum_for(goal.a);
    std::optional<KeySum> right = sum_for(goal.b);
    if (!left || !right || (binds && (right->operation == nullptr || sums_.size() == most_sums))) {
      drafts_ = before;
      return false;
    }
    if (binds) {
      sums_[goal.a.slot_index()] = std::move(*right);
    } else {
      const Sense sense = goal.op == compare ? goal.comparison : (goal.op == equal ? Sense::equal : Sense::unequal);
      plan_->sum_tests.push_back({std::move(*left), sense, std::move(*right)});
    }
    return true;
  }

  /// It must begin with a lookup. After that, it may use other variables from outside only to compare them.
  bool place_negation(const Goal& negation, bool may_join) {
    if (negation.op != Goal::Op::negation) return false;
    const std::vector<Conjunct> inner = conjuncts_of(negation.inner);
    if (inner.empty() || !inner.front().is_listable(rules_, may_join)) return false;
    const std::vector<Draft> before = drafts_;
    Draft draft;
    for (const Conjunct& conjunct : inner) {
      if (draft.conjuncts.empty() || draft.has(common(conjunct.slots, prefix_.slots))) {
        draft.add(conjunct);
      } else if (!place_inner_test(*conjunct.first, draft)) {
        drafts_ = before;
        return false;
      }
    }
    negations_.push_back(std::move(draft));
    return true;
  }

  bool place_inner_test(const Goal& goal, Draft& negation) {
    const std::optional<Sense> sense = comparison_in(goal);
    if (!sense) return false;
    const bool is_left = negation.has(slots_in(goal.a));
    const auto [own, outer] = is_left ? std::pair(goal.a, goal.b) : std::pair(goal.b, goal.a);
    Draft* home = home_of(slots_in(outer));
    if (home == nullptr || !negation.has(slots_in(own))) return false;
    const std::uint32_t left = slot_for(own, negation);
    negation.tests.push_back({left, is_left ? *sense : converse(*sense), slot_for(outer, *home)});
    return true;
  }

  std::uint32_t key_of_slot(std::uint32_t slot) {
    return keys_.try_emplace(slot, static_cast<std::uint32_t>(keys_.size())).first->second;
  }

  std::vector<KeyTest> with_keys(std::vector<KeyTest> tests) {
    for (KeyTest& test : tests) test = {key_of_slot(test.left), test.sense, key_of_slot(test.right)};
    return tests;
  }

  void use_keys(KeySum& sum) {
    if (sum.operation == nullptr && !sum.number) sum.key = key_of_slot(sum.key);
    for (KeySum& arg : sum.args) use_keys(arg);
  }

  /// False if they are safe for no numbers to speak of.
  bool finish_sums() {
    plan_->sums.assign(sums_.begin(), sums_.end());
    std::vector<KeySum*> all;
    for (auto& [slot, sum] : plan_->sums) all.push_back(&sum);
    for (SumTest& test : plan_->sum_tests) all.insert(all.end(), {&test.left, &test.right});
    for (KeySum* sum : all) use_keys(*sum);
    if (keys_.size() > most_keys) return false;
    for (const KeySum* sum : all) {
      plan_->summed |= sum->keys();
      while (plan_->limit >= 1 && sum->magnitude(plan_->limit) > KeySum::exact) plan_->limit /= 2;
    }
    for (SumTest& test : plan_->sum_tests) test.keys = test.left.keys() | test.right.keys();
    return plan_->limit >= 1;
  }

  std::unique_ptr<JoinPlan> finish() {
    SlotSet earlier;
    for (auto* group : {&drafts_, &negations_}) {
      for (Draft& draft : *group) {
        for (const std::uint32_t slot : common(draft.slots, earlier)) key_of_slot(slot);
        earlier.insert(draft.slots.begin(), draft.slots.end());
        draft.tests = with_keys(draft.tests);
      }
    }
    plan_->tests = with_keys(tests_);
    if (!finish_sums()) return nullptr;
    plan_->key_count = static_cast<std::uint32_t>(keys_.size());

    SlotSet known = named_;
    KeySet bound = 0;
    for (const Draft& guard : guards_) describe(guard, known, plan_->segments.emplace_back());
    for (const Draft& draft : drafts_) {
      SegmentPlan& segment = plan_->segments.emplace_back();
      describe(draft, known, segment);
      segment.is_carrier = &draft == &drafts_[carrier_];
      segment.is_first = &draft == &drafts_.front();
      segment.is_moved_up = segment.is_carrier && is_moved_up_;
      known.insert(segment.rule.named.begin(), segment.rule.named.end());
      bound |= segment.keys;
    }
    for (const auto& [slot, key] : keys_) known.insert(slot);
    for (const Draft& draft : negations_) {
      SegmentPlan& negation = plan_->negations.emplace_back();
      describe(draft, known, negation);
      negation.is_negation = true;
      negation.tests = draft.tests;
      negation.needs = negation.joined = negation.keys & bound;
      for (const KeyTest& test : negation.tests) negation.needs |= key_bit(test.right);
    }
    return std::move(plan_);
  }

  /// A row is known by its values for the slots that are `known`.
  void describe(const Draft& draft, const SlotSet& known, SegmentPlan& segment) {
    Rule& rule = segment.rule;
    rule.condition = chained(draft.conjuncts, plan_->goals);
    rule.frame_size = plan_->frame_size;
    std::ranges::copy(common(draft.slots, known), std::back_inserter(rule.named));
    segment.identity = rule.named.size();
    std::ranges::copy_if(draft.slots, std::back_inserter(rule.named),
                         [&](std::uint32_t slot) { return keys_.contains(slot) && !known.contains(slot); });
    for (std::uint32_t place = 0; place < rule.named.size(); ++place) {
      const auto key = keys_.find(rule.named[place]);
      if (key == keys_.end()) continue;
      segment.columns.push_back({place, key->second});
      segment.keys |= key_bit(key->second);
    }
  }

  const RuleSet& rules_;
  SlotSet named_;
  std::unique_ptr<JoinPlan> plan_ = std::make_unique<JoinPlan>();
  /// The conjuncts that bind nothing for the others.
  std::vector<Draft> guards_;
  /// The others so far.
  Draft prefix_;
  std::vector<Draft> drafts_;
  std::vector<Draft> negations_;
  std::vector<KeyTest> tests_;
  std::size_t carrier_ = 0;
  bool has_carrier_ = false;
  bool is_moved_up_ = false;
  int sum_parts_ = 0;
  /// Both by slot.
  std::map<std::uint32_t, KeySum> sums_;
  std::map<std::uint32_t, std::uint32_t> keys_;
};

}  // namespace

std::int64_t JoinPlan::facts_in(const Facts& facts) const {
  std::int64_t total = 0;
  const auto add = [&](Space space, const Goal& goal) {
    if (const Relation* relation = facts.find_relation(space, goal.a.functor())) total += relation->facts.size;
  };
  for (const auto* group : {&segments, &negations}) {
    for (const SegmentPlan& segment : *group) {
      const Goal& first = *segment.rule.condition;
      if (first.op == Goal::Op::literal) add(Space::percept, first);
      if (first.op == Goal::Op::literal || first.op == Goal::Op::mirror || first.op == Goal::Op::desire)
        add(first.space, first);
    }
  }
  return total;
}

std::unique_ptr<JoinPlan> plan_join(const Rule& trigger, const RuleSet& rules) {
  const std::vector<Conjunct> conjuncts = conjuncts_of(trigger.condition);
  // Each comparison may need two more slots.
  if (conjuncts.size() > most_conjuncts || trigger.frame_size > Term::max_slots / 2) return nullptr;
  return Planner(trigger, rules).plan(conjuncts);
}

}  // namespace tropism
