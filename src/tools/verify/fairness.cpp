#include "tools/verify/fairness.hpp"

namespace tropism::verify {

Fairness::Fairness(const Search& graph, Model& model, bool is_weakly_fair)
    : graph_(graph), model_(model), is_weakly_fair_(is_weakly_fair), cyclic_(graph.size()) {
  for_each_component({~cyclic_}, [&](Words members, const Region& /*component*/) {
    for (const Id member : members) cyclic_.set(member);
  });
}

/// Tarjan's algorithm, with a stack of its own.
void Fairness::for_each_component(const Region& region, const std::function<void(Words, const Region&)>& visit) const {
  constexpr Id done = none;
  std::vector<Id> low(graph_.size(), 0);
  std::vector<Id> open;
  struct Call {
    Id state;
    Id place;  // in `open`, from 1
    Id next_edge;
  };
  std::vector<Call> calls;
  Region component{States(graph_.size()), region.shuns};
  const auto enter = [&](Id state) {
    open.push_back(state);
    calls.push_back({state, low[state] = static_cast<Id>(open.size()), 0});
  };
  const auto leave = [&](const Call call) {
    calls.pop_back();
    if (low[call.state] != call.place) return;
    const Words members = Words(open).subspan(call.place - 1);
    for (const Id member : members) component.states.set(member);
    if (std::ranges::any_of(graph_.edges(call.state), [&](const Edge& edge) { return component.has(edge); }))
      visit(members, component);
    for (const Id member : members) {
      component.states.reset(member);
      low[member] = done;
    }
    open.resize(call.place - 1);
  };
  for (Id root = 0; root < graph_.size(); ++root) {
    if (region.states[root] && low[root] == 0) enter(root);
    while (!calls.empty()) {
      Call& call = calls.back();
      const std::span edges = graph_.edges(call.state);
      if (call.next_edge == edges.size()) {
        leave(call);
      } else if (const Edge& edge = edges[call.next_edge]; region.has(edge) && low[edge.target] == 0) {
        enter(edge.target);
      } else {
        if (region.has(edge)) low[call.state] = std::min(low[call.state], low[edge.target]);
        ++call.next_edge;
      }
    }
  }
}

std::vector<Actor> Fairness::duties(Id state) const {
  std::vector<Actor> all;
  if (is_weakly_fair_) model_.find_duties(graph_.state(state), all);
  return all;
}

bool Fairness::relieves(Id state, Actor duty, const Region& component) const {
  const auto does_it = [&](const Edge& edge) { return component.has(edge) && model_.fulfils(edge.way, duty); };
  return std::ranges::any_of(graph_.edges(state), does_it) || std::ranges::count(duties(state), duty) == 0;
}

bool Fairness::is_fair(Words members, const Region& component) const {
  const auto somewhere = [&](const auto& test) { return std::ranges::any_of(members, test); };
  // What stands in all of them stands in the first.
  return std::ranges::all_of(
             duties(members.front()),
             [&](Actor duty) { return somewhere([&](Id member) { return relieves(member, duty, component); }); }) &&
         std::ranges::all_of(
             recurring, [&](const States& wanted) { return somewhere([&](Id member) { return wanted[member]; }); });
}

States Fairness::cycling_within(Region region) const {
  States cycling(graph_.size());
  region.states &= cyclic_;
  if (region.states.none()) return cycling;
  for_each_component(region, [&](Words members, const Region& component) {
    if (!is_fair(members, component)) return;
    for (const Id member : members) cycling.set(member);
  });
  return cycling;
}

void Fairness::go_round(Region region, Walk& walk) const {
  const Id start = walk.state;
  region.states &= cyclic_;
  Region home;
  for_each_component(region, [&](Words /*members*/, const Region& component) {
    if (component.states[start]) home = component;
  });
  std::vector<Way>& ways = walk.path.ways;
  const std::size_t first = ways.size();
  for (const States& wanted : recurring) walk.go(home, wanted & home.states);
  for (const Actor duty : duties(start)) {
    if (std::ranges::any_of(std::span(ways).subspan(first), [&](Way done) { return model_.fulfils(done, duty); }))
      continue;
    States relieving(graph_.size());
    for (std::size_t state = home.states.find_first(); state != States::npos; state = home.states.find_next(state))
      relieving[state] = relieves(static_cast<Id>(state), duty, home);
    walk.go(home, relieving);
    walk.step_into(
        {home.states, [&](Way way) { return !model_.fulfils(way, duty) || (home.shuns && home.shuns(way)); }});
  }
  if (ways.size() == first) walk.step_into(home);
  States back(graph_.size());
  walk.go(home, back.set(start));
  walk.path.loop = first;
}

}  // namespace tropism::verify
