#include "tools/history/dead_ends.hpp"

#include <fmt/core.h>

#include <map>

#include "base/setting.hpp"
#include "tools/report/describe.hpp"

namespace tropism {
namespace {

using Op = Goal::Op;

/// Throws RuleError.
bool solve_aside(WorldView world, const Goal* condition, Term* frame) {
  // The run goes on from here, and must draw the same random numbers as before.
  const Setting<std::uint64_t> undrawn(world.solver().mind().draws, world.solver().mind().draws);
  world.bindings().reset_work();
  return world.solver().first(condition, frame);
}

/// A copy of a condition's goals, in which any one can be made the finish.
class Prober {
 public:
  Prober(WorldView world, const Rule& rule, const Goal* condition, Term* frame)
      : world_(world), rule_(rule), frame_(frame) {
    blocked_.op = Op::negation;
    blocked_.inner = &finish_;
    first_ = copy(condition);
  }

  std::vector<DeadEnd> dead_ends() {
    std::vector<DeadEnd> found;
    for (Goal* goal : order_) {
      const bool is_plumbing = goal->op == Op::either || goal->op == Op::if_bound || goal->op == Op::is_self ||
                               (goal->op == Op::negation && goal->inner->op == Op::is_self);
      if (is_plumbing) continue;
      const Goal whole = std::exchange(*goal, finish_);
      DeadEnd end{whole.span, {}, {}};
      const bool reached = finishes(end);
      *goal = whole;
      goal->next = &finish_;
      DeadEnd beyond;
      if (reached && !finishes(beyond)) {
        // An error that comes without this goal too belongs to another side of a choice.
        *goal = blocked_;
        DeadEnd without;
        finishes(without);
        end.error = without.error == beyond.error ? "" : beyond.error;
        found.push_back(std::move(end));
      }
      *goal = whole;
    }
    return found;
  }

 private:
  static const Goal* last_of(const Goal* goal) {
    while (goal->op != Op::solved) goal = goal->op == Op::either || goal->op == Op::if_bound ? goal->other : goal->next;
    return goal;
  }

  const Goal* copy(const Goal* goal) {
    if (goal == nullptr) return nullptr;
    if (goal->op == Op::solved) return exits_.contains(goal) ? copy(exits_[goal]) : &blocked_;
    // The goals inside it are what a reader wants to hear of. The prober catches their errors itself.
    if (goal->op == Op::safely) {
      exits_[last_of(goal->inner)] = goal->next;
      return copy(goal->inner);
    }
    const auto [place, is_new] = copies_.try_emplace(goal, *goal);
    Goal& made = place->second;
    if (!is_new) return &made;
    order_.push_back(&made);
    if (goal->op == Op::either || goal->op == Op::if_bound) {
      made.inner = copy(goal->inner);
      made.other = copy(goal->other);
    }
    made.next = copy(goal->next);
    return &made;
  }

  bool finishes(DeadEnd& end) {
    const Bindings::Scope scope(world_.bindings());
    try {
      if (!solve_aside(world_, first_, frame_)) return false;
      std::vector<Term> values;
      values.reserve(rule_.frame_size);
      for (std::uint32_t slot = 0; slot < rule_.frame_size; ++slot)
        values.push_back(world_.bindings().settled(frame_[slot]));
      end.bindings = bindings_text(rule_, values.data());
      return true;
    } catch (const RuleError& error) {
      end.error = error.what();
      return false;
    }
  }

  WorldView world_;
  const Rule& rule_;
  Term* frame_;
  Goal finish_;
  Goal blocked_;
  const Goal* first_;
  std::map<const Goal*, Goal> copies_;
  /// What follows the end of each `safely`.
  std::map<const Goal*, const Goal*> exits_;
  std::vector<Goal*> order_;
};

bool holds(WorldView world, const Goal* condition, Term* frame) {
  const Bindings::Scope scope(world.bindings());
  return take_first_solution(world, condition, frame);
}

}  // namespace

std::string dead_end_text(const Sources& sources, const DeadEnd& end) {
  return fmt::format("the goal `{}` failed{}{}", sources.text(end.span),
                     end.bindings.empty() ? "" : " with " + end.bindings,
                     end.error.empty() ? "" : ", on a rule error: " + end.error);
}

bool take_first_solution(WorldView world, const Goal* condition, Term* frame) {
  try {
    return solve_aside(world, condition, frame);
  } catch (const RuleError&) {
    return false;
  }
}

std::vector<DeadEnd> dead_ends(WorldView world, const Rule& rule, const Goal* condition, Term* frame) {
  return holds(world, condition, frame) ? std::vector<DeadEnd>{} : Prober(world, rule, condition, frame).dead_ends();
}

}  // namespace tropism
