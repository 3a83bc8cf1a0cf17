#include "engine/mind/conjuncts.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "language/compile/walk.hpp"

namespace tropism {
namespace {

bool is_choice(const Goal& goal) { return goal.op == Goal::Op::either || goal.op == Goal::Op::if_bound; }

/// From `first` up to `end`.
std::vector<const Goal*> goals_between(const Goal* first, const Goal* end, bool with_inner) {
  std::vector<const Goal*> goals;
  std::set<const Goal*> seen{nullptr, end};
  for (std::vector pending{first}; !pending.empty();) {
    const Goal* goal = pending.back();
    pending.pop_back();
    if (!seen.insert(goal).second) continue;
    goals.push_back(goal);
    pending.insert(pending.end(), {goal->next, goal->other});
    if (with_inner || is_choice(*goal)) pending.push_back(goal->inner);
  }
  return goals;
}

/// The way that always takes the first alternative, and the way that always takes the last, first meet there.
const Goal* after_choice(const Goal& choice) {
  std::set<const Goal*> seen;
  for (const Goal* goal = &choice; goal != nullptr;) seen.insert(goal = is_choice(*goal) ? goal->inner : goal->next);
  const Goal* goal = choice.other;
  while (!seen.contains(goal)) goal = is_choice(*goal) ? goal->other : goal->next;
  return goal;
}

/// `~P` matches other terms once P is bound.
bool matches_plainly(Term pattern) {
  bool is_plain = pattern.has_node();
  for_each_part(pattern, [&](Term part) {
    const bool is_loose_complement = part.is_open() && part.sense() == Sense::complement && !part.arg(0).has_node();
    is_plain = is_plain && !is_loose_complement && part.tag() != Term::Tag::computed;
  });
  return is_plain;
}

class Listing {
 public:
  Listing(const RuleSet& rules, bool may_join) : rules_(rules), may_join_(may_join) {}

  [[nodiscard]] bool allows(const Goal& goal, int depth) const {
    const bool is_lookup = goal.op == Goal::Op::literal || goal.op == Goal::Op::mirror ||
                           (goal.op == Goal::Op::desire && goal.a.sense() <= Sense::done);
    if (!is_lookup || !matches_plainly(goal.a)) return false;
    const Knowledge* knowledge = goal.op == Goal::Op::literal ? rules_.knowledge(goal.a.functor()) : nullptr;
    return knowledge == nullptr ||
           (depth > 0 && !knowledge->tabled &&
            std::ranges::all_of(*knowledge, [&](const Rule* rule) { return allows(*rule, depth - 1); }));
  }

 private:
  /// Lookups must bind the whole head before any other goal can tell what was bound.
  [[nodiscard]] bool allows(const Rule& rule, int depth) const {
    if (rule.condition != nullptr && rule.condition->op == Goal::Op::percept) return true;
    bool has_anonymous = false;
    for_each_part(rule.head.act, [&](Term part) { has_anonymous = has_anonymous || part == Term::anonymous(); });
    if (has_anonymous || !matches_plainly(rule.head.act)) return false;
    SlotSet unbound = slots_in(rule.head.act);
    for (const Goal* goal = rule.condition; !unbound.empty(); goal = goal->next) {
      if (goal == nullptr || (goal != rule.condition && !may_join_) || !allows(*goal, depth)) return false;
      for (const std::uint32_t slot : slots_in(goal->a)) unbound.erase(slot);
    }
    return true;
  }

  const RuleSet& rules_;
  bool may_join_;
};

}  // namespace

SlotSet slots_in(Term pattern) {
  SlotSet slots;
  for_each_part(pattern, [&](Term part) {
    if (part.tag() == Term::Tag::slot) slots.insert(part.slot_index());
  });
  return slots;
}

SlotSet slots_in(const Goal* first, const Goal* end) {
  SlotSet slots;
  for (const Goal* goal : goals_between(first, end, true)) {
    for (const Term pattern : {goal->a, goal->b, goal->c}) slots.merge(slots_in(pattern));
  }
  return slots;
}

bool Conjunct::is_carrier() const {
  return std::ranges::any_of(goals_between(first, end, false), [](const Goal* goal) {
    return goal->op == Goal::Op::desire || (goal->op == Goal::Op::mirror && goal->space == Space::done);
  });
}

bool Conjunct::is_deterministic() const {
  using enum Goal::Op;
  return std::ranges::count(std::array{is_self, negation, count, findall, equal, unequal, compare, length, minimum,
                                       maximum, sum, sort, entails, function},
                            first->op) > 0;
}

bool Conjunct::is_listable(const RuleSet& rules, bool may_join) const {
  constexpr int most_rules = 3;
  return Listing(rules, may_join).allows(*first, most_rules);
}

std::vector<Conjunct> conjuncts_of(const Goal* condition) {
  std::vector<Conjunct> conjuncts;
  for (const Goal* goal = condition; goal->op != Goal::Op::solved;) {
    const Goal* end = is_choice(*goal) ? after_choice(*goal) : goal->next;
    conjuncts.push_back({goal, end, slots_in(goal, end)});
    goal = end;
  }
  return conjuncts;
}

const Goal* chained(const std::vector<Conjunct>& conjuncts, std::deque<Goal>& store) {
  const Goal* rest = &store.emplace_back();
  for (const Conjunct& conjunct : std::views::reverse(conjuncts)) {
    std::map<const Goal*, Goal*> copies;
    for (const Goal* goal : goals_between(conjunct.first, conjunct.end, false))
      copies[goal] = &store.emplace_back(*goal);
    const auto redirect = [&](const Goal*& link) { link = link == conjunct.end ? rest : copies.at(link); };
    for (const auto& [original, copy] : copies) {
      if (is_choice(*copy)) redirect(copy->inner);
      redirect(is_choice(*copy) ? copy->other : copy->next);
    }
    rest = copies.at(conjunct.first);
  }
  return rest;
}

}  // namespace tropism
