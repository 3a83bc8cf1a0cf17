#include "tools/verify/ctl.hpp"

#include <numeric>

#include "tools/verify/epistemic.hpp"

namespace tropism::verify {
namespace {

using Op = Temporal::Op;

bool is_existential(Op op) { return op == Op::ex || op == Op::ef || op == Op::eg || op == Op::eu; }

/// Whether one run is enough to give the formula this value.
bool needs_one_run(const Temporal& formula, bool value) {
  if (formula.op == Op::negation) return needs_one_run(formula.parts.front(), !value);
  if (formula.op == Op::conjunction || formula.op == Op::disjunction)
    return std::ranges::all_of(formula.parts, [&](const Temporal& part) { return needs_one_run(part, value); });
  return formula.op >= Op::ex && is_existential(formula.op) == value;
}

/// Whether all its operators from `first` on are universal, or all existential, once negations are moved inwards.
bool has_only(const Temporal& formula, bool universal, Op first) {
  if (formula.op >= first && is_existential(formula.op) == universal) return false;
  return std::ranges::all_of(formula.parts, [&](const Temporal& part) {
    return has_only(part, universal != (formula.op == Op::negation), first);
  });
}

}  // namespace

bool is_universal(const Temporal& formula) { return has_only(formula, true, Op::knows); }

bool mixes_quantifiers(const Temporal& formula) {
  return std::ranges::any_of(formula.parts, [&](const Temporal& part) {
    if (formula.op < Op::ex) return mixes_quantifiers(part);
    return !has_only(part, !is_existential(formula.op), Op::ex);
  });
}

States states_where(const Search& graph, Valuation& valuation, Id formula) {
  States states(graph.size());
  for (Id state = 0; state < graph.size(); ++state) states[state] = valuation.holds(formula, graph.state(state));
  return states;
}

Ctl::Ctl(const Search& graph, Model& model, Valuation& valuation, const Fairness& fairness)
    : graph_(graph),
      model_(model),
      valuation_(valuation),
      source_ends_(graph.size() + 2),
      fairness_(fairness),
      all_(graph.size()),
      ends_(graph.size()) {
  all_.set();
  for (Id state = 0; state < graph.size(); ++state) {
    ends_[state] = graph.edges(state).empty();
    for (const Edge& edge : graph.edges(state)) ++source_ends_[edge.target + 2];
  }
  std::partial_sum(source_ends_.begin(), source_ends_.end(), source_ends_.begin());
  sources_.resize(source_ends_.back());
  for (Id state = 0; state < graph.size(); ++state) {
    for (const Edge& edge : graph.edges(state)) sources_[source_ends_[edge.target + 1]++] = state;
  }
  fair_ = some_always(all_);
}

Id Ctl::end_of_step(Id state) const {
  while (graph_.state(state).is_mid_step()) state = graph_.edges(state).front().target;
  return state;
}

States Ctl::some_next(const States& states) const {
  const States wanted = states & fair_;
  States result(graph_.size());
  for (Id state = 0; state < graph_.size(); ++state) {
    const std::span edges = graph_.edges(state);
    result[state] =
        edges.empty() ? wanted[state]
                      : std::ranges::any_of(edges, [&](const Edge& edge) { return wanted[end_of_step(edge.target)]; });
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

States Ctl::some_always(const States& states) const {
  return reaching(states, fairness_.cycling_within({states}) | (states & ends_));
}

const States& Ctl::label(const Temporal& formula) {
  const auto known = labels_.find(&formula);
  return known != labels_.end() ? known->second : labels_[&formula] = work_out(formula);
}

States Ctl::work_out(const Temporal& formula) {
  if (formula.op == Op::state) return states_where(graph_, valuation_, formula.state);
  if (formula.op == Op::end) return ends_;
  States first = label(formula.parts.front());
  const States& last = label(formula.parts.back());
  switch (formula.op) {
    case Op::negation:
      return ~first;
    case Op::knows:
    case Op::common:
      return known_in(graph_, model_, valuation_, *formula.knowers, first);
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
  walk.go({meanwhile}, goal & fair_);
}

void Ctl::show_always(const States& states, Walk& walk) const {
  walk.go({states}, fairness_.cycling_within({states}) | (states & ends_));
  if (!ends_[walk.state]) fairness_.go_round({states}, walk);
}

void Ctl::show_next(const States& states, Walk& walk) {
  for (const Edge& edge : graph_.edges(walk.state)) {
    if (!states[end_of_step(edge.target)]) continue;
    for (walk.take(edge); graph_.state(walk.state).is_mid_step();) walk.step_into({all_});
    return;
  }
}

/// One run can show that something happens, but not that nothing else does. There it stops.
void Ctl::show(const Temporal& formula, bool value, Walk& walk) {
  if (formula.parts.empty() || formula.knowers != nullptr) return;
  const Temporal& part = formula.parts.front();
  if (formula.op == Op::negation) return show(part, !value, walk);
  if (formula.op == Op::conjunction || formula.op == Op::disjunction) {
    const std::size_t before = walk.path.ways.size();
    for (const Temporal& each : formula.parts) {
      if (walk.path.ways.size() == before && label(each)[walk.state] == value) show(each, value, walk);
    }
    return;
  }
  if (is_existential(formula.op) != value) return;
  const States first = value ? label(part) : ~label(part);
  const States last = value ? label(formula.parts.back()) : ~label(formula.parts.back());
  if (formula.op == Op::eg || formula.op == Op::af) return show_always(first, walk);
  if (formula.op == Op::ex || formula.op == Op::ax) {
    show_next(first & fair_, walk);
  } else if (formula.op != Op::au) {
    show_until(formula.op == Op::eu ? first : all_, last, walk);
  } else if (some_until(last, first & last)[walk.state]) {
    return show_until(last, first & last, walk);
  } else {
    return show_always(last, walk);
  }
  show(formula.parts.back(), value, walk);
}

/// With `random` in an initial state there are several. They are then the first choice of a run: what needs only one
/// run needs only one of them, and all else must be so in each.
Id Ctl::start_against(const Temporal& formula, bool value) {
  if (formula.op == Op::negation) return start_against(formula.parts.front(), !value);
  if (formula.op == (value ? Op::conjunction : Op::disjunction)) {
    for (const Temporal& part : formula.parts) {
      if (const Id start = start_against(part, value); start != none) return start;
    }
    return none;
  }
  const States& states = label(formula);
  Id against = none;
  for (auto start = static_cast<Id>(graph_.starts().size()); start-- > 0;) {
    if (states[start] == value && needs_one_run(formula, value)) return none;
    if (states[start] != value) against = start;
  }
  return against;
}

std::optional<Refutation> Ctl::refute(const Property& property) {
  labels_.clear();
  const Id start = start_against(property.formula, true);
  if (start == none) return std::nullopt;
  Walk walk(graph_, start);
  show(property.formula, false, walk);
  return Refutation{Refutation::Kind::property, property.name, std::move(walk.path)};
}

}  // namespace tropism::verify
