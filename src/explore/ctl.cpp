#include "explore/ctl.hpp"

#include <fmt/core.h>

#include <numeric>

#include "term/print.hpp"

namespace tropism::explore {

using Op = Temporal::Op;

Ctl::Ctl(const Search& graph, Sandbox& sandbox, Valuation& valuation, bool is_weakly_fair)
    : graph_(graph),
      sandbox_(sandbox),
      valuation_(valuation),
      source_ends_(graph.size() + 2),
      fairness_(graph, is_weakly_fair),
      all_(graph.size()) {
  all_.set();
  for (Id state = 0; state < graph.size(); ++state) {
    for (const Edge& edge : graph.edges(state)) ++source_ends_[edge.target + 2];
  }
  std::partial_sum(source_ends_.begin(), source_ends_.end(), source_ends_.begin());
  sources_.resize(source_ends_.back());
  for (Id state = 0; state < graph.size(); ++state) {
    for (const Edge& edge : graph.edges(state)) sources_[source_ends_[edge.target + 1]++] = state;
  }
  for (const Property& constraint : sandbox.program().fairness)
    fairness_.recurring.push_back(state_label(constraint.formula.state));
  fair_ = some_always(all_);
}

States Ctl::state_label(Id formula) {
  States states(graph_.size());
  for (Id state = 0; state < graph_.size(); ++state) states[state] = valuation_.holds(formula, graph_.state(state));
  return states;
}

/// Wooldridge's grounded knowledge: what is so in every reachable state in which the agent's own state is the same.
States Ctl::known(Term agent, const States& fact) {
  Interner locals;
  std::vector<Id> views;
  std::vector<Id> view_of(graph_.size(), none);
  std::set<Id> doubted;
  for (Id id = 0; id < graph_.size(); ++id) {
    const StateView state = graph_.state(id);
    const Id index = sandbox_.index_of(state.roster(), agent);
    if (index == none) continue;
    const auto [local, is_new] = locals.intern(std::array{state.roster(), state.local(index)});
    if (is_new) views.push_back(sandbox_.view(state.roster(), state.local(index)));
    view_of[id] = views[local];
    if (!fact[id]) doubted.insert(views[local]);
  }
  if (views.empty())
    throw InputError(fmt::format("a property asks what {} knows, but there is no such agent", brief(agent)));
  States states(graph_.size());
  for (Id id = 0; id < graph_.size(); ++id) states[id] = view_of[id] != none && !doubted.contains(view_of[id]);
  return states;
}

States Ctl::some_next(const States& states) const {
  const States wanted = states & fair_;
  States result(graph_.size());
  for (Id state = 0; state < graph_.size(); ++state) {
    const std::span edges = graph_.edges(state);
    result[state] = edges.empty() ? wanted[state]
                                  : std::ranges::any_of(edges, [&](const Edge& edge) { return wanted[edge.target]; });
  }
  return result;
}

States Ctl::reaching(const States& meanwhile, States goal) const {
  std::vector<Id> pending;
  for (std::size_t state = goal.find_first(); state != States::npos; state = goal.find_next(state))
    pending.push_back(static_cast<Id>(state));
  while (!pending.empty()) {
    const Id state = pending.back();
    pending.pop_back();
    for (std::uint64_t at = source_ends_[state]; at < source_ends_[state + 1]; ++at) {
      if (meanwhile[sources_[at]] && !goal.test_set(sources_[at])) pending.push_back(sources_[at]);
    }
  }
  return goal;
}

States Ctl::some_until(const States& meanwhile, const States& goal) const { return reaching(meanwhile, goal & fair_); }

States Ctl::some_always(const States& states) const { return reaching(states, fairness_.cycling_within(states)); }

const States& Ctl::label(const Temporal& formula) {
  const auto known = labels_.find(&formula);
  return known != labels_.end() ? known->second : labels_[&formula] = work_out(formula);
}

States Ctl::work_out(const Temporal& formula) {
  if (formula.op == Op::state) return state_label(formula.state);
  if (formula.op == Op::end) {
    States ends(graph_.size());
    for (Id state = 0; state < graph_.size(); ++state) ends[state] = graph_.edges(state).empty();
    return ends;
  }
  States first = label(formula.parts.front());
  const States& last = label(formula.parts.back());
  switch (formula.op) {
    case Op::negation:
      return ~first;
    case Op::knows:
      return known(formula.agent, first);
    case Op::ex:
      return some_next(first);
    case Op::ax:
      return ~some_next(~first);
    case Op::ef:
      return some_until(all_, first);
    case Op::af:
      return ~some_always(~first);
    case Op::eg:
      return some_always(first);
    case Op::ag:
      return ~some_until(all_, ~first);
    case Op::eu:
      return some_until(first, last);
    case Op::au:
      return ~(some_until(~last, ~first & ~last) | some_always(~last));
    default:
      for (const Temporal& part : formula.parts)
        formula.op == Op::conjunction ? first &= label(part) : first |= label(part);
      return first;
  }
}

void Ctl::show_until(const States& meanwhile, const States& goal, Walk& walk) const {
  walk.go(meanwhile, goal & fair_);
}

void Ctl::show_always(const States& states, Walk& walk) const {
  walk.go(states, fairness_.cycling_within(states));
  fairness_.go_round(states, walk);
}

/// One run can show that something happens, but not that nothing else does. There it stops.
void Ctl::show(const Temporal& formula, bool value, Walk& walk) {
  if (formula.parts.empty() || formula.op == Op::knows) return;
  const Temporal& part = formula.parts.front();
  if (formula.op == Op::negation) return show(part, !value, walk);
  if (formula.op == Op::conjunction || formula.op == Op::disjunction) {
    const std::size_t before = walk.schedule.size();
    for (const Temporal& each : formula.parts) {
      if (walk.schedule.size() == before && label(each)[walk.state] == value) show(each, value, walk);
    }
    return;
  }
  const bool is_existential =
      formula.op == Op::ex || formula.op == Op::ef || formula.op == Op::eg || formula.op == Op::eu;
  if (is_existential != value) return;
  const States first = value ? label(part) : ~label(part);
  const States last = value ? label(formula.parts.back()) : ~label(formula.parts.back());
  if (formula.op == Op::eg || formula.op == Op::af) return show_always(first, walk);
  if (formula.op == Op::ex || formula.op == Op::ax) {
    walk.step_into(first & fair_);
  } else if (formula.op != Op::au) {
    show_until(formula.op == Op::eu ? first : all_, last, walk);
  } else if (some_until(last, first & last)[walk.state]) {
    return show_until(last, first & last, walk);
  } else {
    return show_always(last, walk);
  }
  show(formula.parts.back(), value, walk);
}

std::optional<Refutation> Ctl::refute(const Property& property) {
  labels_.clear();
  if (label(property.formula)[0]) return std::nullopt;
  Walk walk(graph_);
  show(property.formula, false, walk);
  return Refutation{Refutation::Kind::property, property.name, std::move(walk.schedule), walk.loop};
}

}  // namespace tropism::explore
