// `set` replaces only the last argument. The others are its key, so `set pos(X + 1, Y)` adds a second position.
#include <map>

#include "language/compile/walk.hpp"
#include "language/term/print.hpp"
#include "tools/check/checks.hpp"

namespace tropism::check {
namespace {

std::span<const Term> key_in(Term belief) { return belief.args().first(belief.arity() - 1); }

bool has_key(Term belief) { return belief.arity() > 1 && belief.sense() == Sense::plain; }

/// The goal gives it its value.
bool is_found_by(const Rule& rule, const Goal& goal, Term arg) {
  if (arg.tag() != Term::Tag::slot) return arg == Term::anonymous();
  const Slot& slot = rule.outline->slots[arg.slot_index()];
  return slot.name && slot.offset > goal.span.begin && slot.offset < goal.span.end;
}

bool is_worked_out_from(Term value, Term variable, const std::vector<const Goal*>& goals) {
  const auto uses = [&](Term expression) {
    bool found = false;
    for_each_part(expression, [&](Term part) { found = found || part == variable; });
    return found && expression != variable;
  };
  return uses(value) || (value.tag() == Term::Tag::slot && std::ranges::any_of(goals, [&](const Goal* goal) {
                           const bool makes = goal->op == Goal::Op::equal || goal->op == Goal::Op::function;
                           return makes && ((goal->a == value && uses(goal->b)) || (goal->b == value && uses(goal->a)));
                         }));
}

/// How one kind of agent uses a predicate.
struct Use {
  std::vector<Term> facts;
  /// Some rule asks for the value under a key, or removes such beliefs by itself.
  bool is_managed = false;

  /// It begins as one row of numbers, as a position or a time of day does.
  [[nodiscard]] bool is_one_row() const {
    return facts.size() == 1 &&
           std::ranges::all_of(facts.front().args(), [](Term arg) { return arg.is_ground() && arg.is_number(); });
  }
};

std::map<const Symbol*, Use> uses_in(const RuleSet& set, const RuleList& rules) {
  std::map<const Symbol*, Use> uses;
  for (const Initial& initial : set.initial) {
    if (has_key(initial.fact)) uses[initial.fact.functor()].facts.push_back(initial.fact);
  }
  for (const Rule* rule : rules) {
    for (const Goal* goal : goals_of(*rule)) {
      if (goal->op != Goal::Op::literal || !has_key(goal->a)) continue;
      const auto is_found = [&](Term arg) { return is_found_by(*rule, *goal, arg); };
      if (is_found(goal->a.args().back()) && std::ranges::none_of(key_in(goal->a), is_found))
        uses[goal->a.functor()].is_managed = true;
    }
    for (const Effect& effect : rule->effects) {
      if (!has_key(effect.term)) continue;
      if (effect.op == Effect::Op::disbelieve) uses[effect.term.functor()].is_managed = true;
      if (effect.op == Effect::Op::believe) uses[effect.term.functor()].facts.push_back(effect.term);
    }
  }
  return uses;
}

bool moves_key(const Rule& rule, const std::vector<const Goal*>& goals, Term belief, const Use& use) {
  bool moves = use.is_one_row() && !std::ranges::equal(key_in(belief), key_in(use.facts.front()));
  for (const Goal* goal : goals) {
    if (goal->op != Goal::Op::literal || goal->a.functor() != belief.functor()) continue;
    if (std::ranges::equal(key_in(goal->a), key_in(belief))) return false;
    for (std::size_t index = 0; index + 1 < belief.arity(); ++index) {
      const Term old = goal->a.arg(index);
      if (!is_found_by(rule, *goal, old) || old == belief.arg(index)) continue;
      const bool keeps_last = use.facts.size() == 1 && goal->a.args().back() == belief.args().back();
      moves = moves || keeps_last || is_worked_out_from(belief.arg(index), old, goals);
    }
  }
  return moves;
}

void report_set(Review& review, const Effect& set) {
  const std::string_view name = set.term.functor()->name();
  std::string any = "_";
  for (std::size_t index = 1; index < set.term.arity(); ++index) any += ", _";
  review.warnings.warning(
      "set-keeps-old", set.span,
      fmt::format("`set` replaces only the last argument, so the old `{}` stays when another one changes", name),
      fmt::format("write `not {}({}) & {}`", name, any, brief(set.term)));
}

}  // namespace

void check_sets(Review& review) {
  const auto is_set = [&](const Effect& effect) {
    return effect.op == Effect::Op::set && has_key(effect.term) && !review.is_shipped(effect.span) &&
           !review.program.sources.is_derived(effect.span);
  };
  for (const RuleSet& set : review.program.rule_sets) {
    const RuleList rules = with_nested(set);
    const auto has_set = [&](const Rule* rule) { return std::ranges::any_of(rule->effects, is_set); };
    if (std::ranges::none_of(rules, has_set)) continue;
    std::map<const Symbol*, Use> uses = uses_in(set, rules);
    for (const Rule* rule : rules) {
      const std::vector<const Goal*> goals = goals_of(*rule);
      for (const Effect& effect : rule->effects) {
        if (!is_set(effect)) continue;
        const Use& use = uses[effect.term.functor()];
        if (!use.is_managed && moves_key(*rule, goals, effect.term, use)) report_set(review, effect);
      }
    }
  }
}

}  // namespace tropism::check
