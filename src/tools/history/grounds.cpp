#include "tools/history/grounds.hpp"

#include <fmt/format.h>

#include <set>

#include "base/setting.hpp"
#include "language/compile/names.hpp"
#include "language/compile/walk.hpp"
#include "language/term/print.hpp"
#include "tools/history/dead_ends.hpp"
#include "tools/report/describe.hpp"

namespace tropism {
namespace {

/// A knowledge rule's body as a condition of its own, which returns to no caller.
class Body {
 public:
  explicit Body(const Rule& rule) {
    for (const Goal* goal : goals_of(rule)) copies_[goal] = *goal;
    const auto copy_of = [&](const Goal* goal) { return goal == nullptr ? nullptr : &copies_.at(goal); };
    for (auto& [original, goal] : copies_) {
      if (goal.op == Goal::Op::proceed) goal.op = Goal::Op::solved;
      for (const Goal** link : {&goal.next, &goal.inner, &goal.other}) *link = copy_of(*link);
    }
    first_ = rule.condition == nullptr ? &nothing_ : copy_of(rule.condition);
  }

  [[nodiscard]] const Goal* first() const { return first_; }

 private:
  std::map<const Goal*, Goal> copies_;
  Goal nothing_;
  const Goal* first_;
};

/// Calls `visit` with each knowledge rule whose head matches, its body and its frame, until that returns true.
template <class Visit>
bool any_rule_for(WorldView world, const Agent& agent, Term belief, Visit visit) {
  const Knowledge* rules = agent.rules.knowledge(belief.functor());
  return rules != nullptr && std::ranges::any_of(*rules, [&](const Rule* rule) {
           const Bindings::Scope scope(world.bindings());
           Term* frame = world.bindings().frame(rule->frame_size);
           world.bindings().reset_work();
           return world.bindings().match(rule->head.act, frame, belief) && visit(*rule, Body(*rule).first(), frame);
         });
}

class Prover {
 public:
  Prover(WorldView world, const Agent& agent) : world_(world), agent_(agent) { world.enter(agent); }

  /// The belief that a goal stands for in a frame that solves it, or no term.
  Term belief_at(const Goal& goal, Term* frame) {
    if (const Term belief = world_.bindings().try_build(goal.a, frame)) return belief;
    const std::vector<const Fact*> facts = facts_behind(goal, frame);
    return facts.empty() ? Term{} : facts.back()->term;
  }

  void explain(Term belief) {
    constexpr std::size_t most_links = 20;
    for (const Space space : {Space::belief, Space::percept}) {
      if (const Fact* fact = world_.solver().mind().facts.find(space, belief)) return note(*fact);
    }
    if (grounds.derived.size() == most_links || !seen_.insert(key_of(belief)).second) return;
    std::vector<Term> premises;
    Cause link;
    link.kind = Cause::Kind::derived;
    link.agent = agent_.label;
    link.space = Space::belief;
    link.term = brief(belief);
    const auto derives = [&](const Rule& rule, const Goal* body, Term* frame) {
      if (!take_first_solution(world_, body, frame)) return false;
      describe(rule, frame, link);
      const std::vector<std::string> texts = read_premises(body, frame, premises);
      if (!texts.empty()) link.notes.push_back("from " + listing(texts));
      return true;
    };
    if (!any_rule_for(world_, agent_, belief, derives)) follow_in_model(belief, link);
    grounds.derived.push_back(std::move(link));
    for (const Term premise : premises) explain(premise);
  }

  Grounds grounds;

 private:
  void note(const Fact& fact) {
    const Space space = fact.relation->space;
    if (space == Space::belief || space == Space::goal || space == Space::percept)
      grounds.newest = std::max(grounds.newest, fact.rank);
    if (space == Space::desire) grounds.newest = std::max(grounds.newest, static_cast<Desire*>(fact.owner)->age);
  }

  void describe(const Rule& rule, const Term* frame, Cause& link) const {
    const Sources& sources = world_.program().sources;
    std::vector<Term> values;
    for (std::uint32_t slot = 0; slot < rule.frame_size; ++slot)
      values.push_back(world_.bindings().settled(frame[slot]));
    link.rule = fmt::format("the knowledge rule `{}`", on_one_line(sources.text(rule.span)));
    link.place = sources.place(rule.span);
    link.bindings = bindings_text(rule, values.data());
  }

  std::vector<const Fact*> facts_behind(Goal goal, Term* frame) {
    const Goal finish;
    goal.next = &finish;
    std::vector<const Fact*> facts;
    const Bindings::Scope scope(world_.bindings());
    const Setting noting(world_.solver().matched, &facts);
    if (!take_first_solution(world_, &goal, frame)) facts.clear();
    return facts;
  }

  /// What holds of other minds may follow by the logic of their models.
  void follow_in_model(Term belief, Cause& link) {
    Goal goal;
    goal.op = Goal::Op::formula;
    goal.a = belief;
    std::set<std::string> texts;
    for (const Fact* fact : facts_behind(goal, nullptr)) {
      note(*fact);
      texts.insert(brief(fact->term));
    }
    if (!texts.empty()) link.notes.push_back("from " + listing({texts.begin(), texts.end()}));
  }

  /// Goes the way through a body that its solution took.
  std::vector<std::string> read_premises(const Goal* goal, Term* frame, std::vector<Term>& beliefs) {
    std::vector<std::string> texts;
    while (goal->op != Goal::Op::solved) {
      if (goal->op == Goal::Op::either || goal->op == Goal::Op::if_bound) {
        const Bindings::Scope scope(world_.bindings());
        goal = take_first_solution(world_, goal->inner, frame) ? goal->inner : goal->other;
        continue;
      }
      const Term belief =
          goal->op == Goal::Op::literal || goal->op == Goal::Op::formula ? belief_at(*goal, frame) : Term{};
      if (belief) beliefs.push_back(belief);
      if (goal->op == Goal::Op::desire)
        std::ranges::for_each(facts_behind(*goal, frame), [&](const Fact* fact) { note(*fact); });
      const std::string text = belief ? brief(belief) : on_one_line(world_.program().sources.text(goal->span));
      if (texts.empty() || texts.back() != text) texts.push_back(text);
      goal = goal->next;
    }
    return texts;
  }

  WorldView world_;
  const Agent& agent_;
  std::set<std::uint64_t> seen_;
};

}  // namespace

std::optional<Grounds> grounds_of(WorldView world, const Agent& agent, const Rule& query) {
  Prover prover(world, agent);
  Term belief;
  world.ask(agent, query, [&](Term* frame) {
    belief = prover.belief_at(*query.condition, frame);
    return !belief;
  });
  if (!belief) return std::nullopt;
  prover.explain(belief);
  return std::move(prover.grounds);
}

Grounds grounds_of_percept(WorldView world, const Agent& environment, const Agent& inhabitant, Term percept) {
  Mind& entered = world.solver().mind();
  Terms& terms = world.bindings().terms();
  Prover prover(world, environment);
  prover.explain(terms.wrap(terms.symbol("percept", 2), {inhabitant.name, percept}));
  world.solver().enter(entered);
  return std::move(prover.grounds);
}

std::vector<std::string> missing_grounds(WorldView world, const Agent& agent, Term belief) {
  const Sources& sources = world.program().sources;
  std::vector<std::string> lines;
  world.enter(agent);
  any_rule_for(world, agent, belief, [&](const Rule& rule, const Goal* body, Term* frame) {
    if (body->op == Goal::Op::percept) {
      const Term habitat = agent.rules.habitat->environment;
      lines.push_back("it is no percept from " + brief(habitat));
      Terms& terms = world.bindings().terms();
      const Term percept = terms.wrap(terms.symbol("percept", 2), {agent.name, belief});
      std::ranges::move(missing_grounds(world, *world.find(habitat), percept), std::back_inserter(lines));
      world.enter(agent);
      return false;
    }
    for (const DeadEnd& end : dead_ends(world, rule, body, frame))
      lines.push_back(
          fmt::format("in a knowledge rule, {} ({})", dead_end_text(sources, end), sources.place(end.span)));
    return false;
  });
  return lines;
}

}  // namespace tropism
