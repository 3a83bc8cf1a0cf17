#include "tools/show/prolog_goals.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

namespace tropism {
namespace {

bool is_choice(const Goal& goal) { return goal.op == Goal::Op::either || goal.op == Goal::Op::if_bound; }

bool is_finish(const Goal* goal) {
  return goal == nullptr || goal->op == Goal::Op::solved || goal->op == Goal::Op::proceed;
}

}  // namespace

std::string stacked(const Conjuncts& goals) {
  return goals.empty() ? "true" : boost::replace_all_copy(fmt::to_string(fmt::join(goals, ",\n")), "\n", "\n    ");
}

std::string choice_of(const std::vector<std::string>& alternatives) {
  return fmt::format("(   {}\n)", fmt::join(alternatives, "\n;   "));
}

std::string bracketed(const Conjuncts& goals) {
  constexpr std::size_t longest_line = 72;
  if (goals.size() <= 1) return goals.empty() ? "true" : goals.front();
  const std::string line = fmt::format("({})", fmt::join(goals, ", "));
  return line.size() <= longest_line && line.find('\n') == std::string::npos ? line : choice_of({stacked(goals)});
}

void PrologGoals::add(std::string goal, Conjuncts& goals) {
  std::ranges::move(terms_.take_sums(), std::back_inserter(goals));
  goals.push_back(std::move(goal));
}

std::string PrologGoals::call(std::string_view name, std::initializer_list<Term> args) {
  std::vector<std::string> texts;
  for (const Term arg : args) {
    if (arg) texts.push_back(terms_.text(arg));
  }
  return fmt::format("{}({})", name, fmt::join(texts, ", "));
}

const Goal* PrologGoals::after(const Goal* goal) {
  if (!is_choice(*goal)) return goal->next;
  if (const auto known = joins_.find(goal); known != joins_.end()) return known->second;
  // Both sides go on in step, so that neither is followed far past the other's end.
  std::set<const Goal*> seen;
  for (std::array sides{goal->inner, goal->other};;) {
    for (const Goal*& side : sides) {
      if (side == nullptr) continue;
      if (!seen.insert(side).second) return joins_[goal] = side;
      side = after(side);
    }
  }
}

Conjuncts PrologGoals::of(const Goal* first, const Goal* end) {
  Conjuncts goals;
  for (const Goal* goal = first; goal != end && !is_finish(goal); goal = after(goal)) {
    if (goal->op == Goal::Op::equal && is_slot(goal->a, "_outcome")) {
      // `success(A)` and `failed(A)` are this test and one more. `reason(R)` also begins with it.
      if (!is_slot(goal->next->a, "_action")) continue;
      add(call(goal->b == Term::small(0) ? "failed" : "success", {goal->next->b}), goals);
      goal = goal->next;
    } else {
      add(is_choice(*goal) ? choice(*goal) : simple(*goal), goals);
    }
  }
  return goals;
}

bool PrologGoals::is_slot(Term term, std::string_view name) const {
  const Term written = term.tag() == Term::Tag::slot ? outline_.slots[term.slot_index()].name : Term{};
  return written && written.text() == name;
}

std::string PrologGoals::choice(const Goal& first) {
  const Goal* join = after(&first);
  std::vector<std::string> alternatives;
  const Goal* goal = &first;
  for (; goal != join && is_choice(*goal) && after(goal) == join; goal = goal->other) {
    const std::string test = goal->op == Goal::Op::if_bound ? call("nonvar", {goal->a}) + "\n->  " : "";
    alternatives.push_back(test + stacked(of(goal->inner, join)));
  }
  alternatives.push_back(stacked(of(goal, join)));
  return choice_of(alternatives);
}

std::string PrologGoals::comparison(const Goal& goal) {
  static const std::map<Sense, std::string_view> signs{
      {Sense::less, "<"}, {Sense::at_most, "=<"}, {Sense::greater, ">"}, {Sense::at_least, ">="}};
  if (goal.op == Goal::Op::equal && is_slot(goal.b, "_reason")) return call("reason", {goal.a});
  const bool evaluates = goal.op == Goal::Op::compare;
  const bool is_sum = goal.op == Goal::Op::equal && goal.b.tag() == Term::Tag::computed;
  const std::string left = evaluates ? terms_.expression(goal.a) : terms_.operand(goal.a);
  const std::string right = evaluates || is_sum ? terms_.expression(goal.b) : terms_.operand(goal.b);
  if (evaluates) return fmt::format("{} {} {}", left, signs.at(goal.comparison), right);
  return fmt::format("{} {} {}", left, is_sum ? "is" : (goal.op == Goal::Op::equal ? "=" : "\\="), right);
}

std::string PrologGoals::mirror(const Goal& goal) {
  const Term conversation = goal.a.args().back() == Term::anonymous() ? Term{} : goal.a.args().back();
  if (goal.space == Space::intention) return call("intends", {Term::self(), goal.a.arg(0), conversation});
  if (goal.space == Space::done) return call("'DONE'", {goal.a.arg(0), goal.a.arg(1), conversation});
  return terms_.text(goal.a);
}

std::string PrologGoals::simple(const Goal& goal) {
  using Op = Goal::Op;
  static const std::map<Op, std::string_view> with_result_last{
      {Op::between, "between"}, {Op::length, "length"}, {Op::minimum, "min"},  {Op::maximum, "max"},
      {Op::sum, "sum_list"},    {Op::sort, "msort"},    {Op::now, "now"},      {Op::consistent, "consistent"},
      {Op::entails, "entails"}, {Op::lookup, "lookup"}, {Op::random, "random"}};
  if (const auto name = with_result_last.find(goal.op); name != with_result_last.end())
    return call(name->second, {goal.b, goal.c, goal.a});
  switch (goal.op) {
    case Op::desire:
      return call("desires", {Term::self(), goal.a});
    case Op::mirror:
      return mirror(goal);
    case Op::is_self:
      return call("self", {goal.a});
    case Op::negation:
      return "\\+ " + bracketed(of(goal.inner));
    case Op::safely:
      return fmt::format("catch(once({}), _, fail)", bracketed(of(goal.inner)));
    case Op::count:
    case Op::findall: {
      const std::string inner = bracketed(of(goal.inner));
      Conjuncts search{inner};
      const std::string element = goal.op == Op::count ? "count" : terms_.text(goal.b);
      std::ranges::move(terms_.take_sums(), std::back_inserter(search));
      return fmt::format("{}({}, {}, {})", goal.op == Op::count ? "aggregate_all" : "findall", element,
                         bracketed(search), terms_.text(goal.a));
    }
    case Op::equal:
    case Op::unequal:
    case Op::compare:
      return comparison(goal);
    case Op::member:
      return call("member", {goal.a, goal.b});
    case Op::function:
      return call(goal.function->name, {goal.b, goal.c, goal.function->has_result ? goal.a : Term{}});
    default:
      return call("believes", {Term::self(), goal.a});
  }
}

}  // namespace tropism
