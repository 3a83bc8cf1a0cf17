#include "explore/fairness.hpp"

namespace tropism::explore {
namespace {

/// Any step of an agent does its work, whatever it reads.
bool fulfils(Actor done, Actor duty) {
  return done == duty || (done.agent == duty.agent && duty.sender == Actor::nobody);
}

}  // namespace

/// Tarjan's algorithm, with a stack of its own.
void Fairness::for_each_component(const States& states, const std::function<void(Words, const States&)>& visit) const {
  constexpr Id done = none;
  std::vector<Id> low(graph_.size(), 0);
  std::vector<Id> open;
  struct Call {
    Id state;
    Id place;  // in `open`, from 1
    Id next_edge;
  };
  std::vector<Call> calls;
  States component(graph_.size());
  const auto enter = [&](Id state) {
    open.push_back(state);
    calls.push_back({state, low[state] = static_cast<Id>(open.size()), 0});
  };
  const auto leave = [&](const Call call) {
    calls.pop_back();
    if (low[call.state] != call.place) return;
    const Words members = Words(open).subspan(call.place - 1);
    for (const Id member : members) component.set(member);
    visit(members, component);
    for (const Id member : members) {
      component.reset(member);
      low[member] = done;
    }
    open.resize(call.place - 1);
  };
  for (Id root = 0; root < graph_.size(); ++root) {
    if (states[root] && low[root] == 0) enter(root);
    while (!calls.empty()) {
      Call& call = calls.back();
      const std::span edges = graph_.edges(call.state);
      if (call.next_edge == edges.size()) {
        leave(call);
      } else if (const Id target = edges[call.next_edge].target; states[target] && low[target] == 0) {
        enter(target);
      } else {
        if (states[target]) low[call.state] = std::min(low[call.state], low[target]);
        ++call.next_edge;
      }
    }
  }
}

std::vector<Actor> Fairness::duties(Id state) const {
  std::vector<Actor> all;
  if (is_weakly_fair_) std::ranges::transform(graph_.edges(state), std::back_inserter(all), &Edge::actor);
  return all;
}

bool Fairness::is_fair(Words members, const States& component) const {
  const std::span first_edges = graph_.edges(members.front());
  if (first_edges.empty()) return true;
  if (std::ranges::none_of(first_edges, [&](const Edge& edge) { return component[edge.target]; })) return false;
  // What is possible in all of them is possible in the first.
  std::vector<Actor> neglected = duties(members.front());
  for (const Id member : members) {
    const std::span edges = graph_.edges(member);
    std::erase_if(neglected, [&](Actor duty) {
      return std::ranges::find(edges, duty, &Edge::actor) == edges.end() ||
             std::ranges::any_of(edges,
                                 [&](const Edge& edge) { return component[edge.target] && fulfils(edge.actor, duty); });
    });
  }
  return neglected.empty() && std::ranges::all_of(recurring, [&](const States& wanted) {
           return std::ranges::any_of(members, [&](Id member) { return wanted[member]; });
         });
}

States Fairness::cycling_within(const States& states) const {
  States cycling(graph_.size());
  for_each_component(states, [&](Words members, const States& component) {
    if (!is_fair(members, component)) return;
    for (const Id member : members) cycling.set(member);
  });
  return cycling;
}

void Fairness::go_round(const States& states, Walk& walk) const {
  const Id start = walk.state;
  if (graph_.edges(start).empty()) return;
  States home;
  for_each_component(states, [&](Words /*members*/, const States& component) {
    if (component[start]) home = component;
  });
  const std::size_t first = walk.schedule.size();
  for (const States& wanted : recurring) walk.go(home, wanted & home);
  for (const Actor duty : duties(start)) {
    const auto does_it = [&](const Edge& edge) { return home[edge.target] && fulfils(edge.actor, duty); };
    if (std::ranges::any_of(std::span(walk.schedule).subspan(first), [&](Actor done) { return fulfils(done, duty); }))
      continue;
    States relieving(graph_.size());
    for (std::size_t state = home.find_first(); state != States::npos; state = home.find_next(state)) {
      const std::span edges = graph_.edges(static_cast<Id>(state));
      relieving[state] =
          std::ranges::find(edges, duty, &Edge::actor) == edges.end() || std::ranges::any_of(edges, does_it);
    }
    walk.go(home, relieving);
    const std::span edges = graph_.edges(walk.state);
    if (const auto edge = std::ranges::find_if(edges, does_it); edge != edges.end()) walk.take(*edge);
  }
  if (walk.schedule.size() == first) walk.step_into(home);
  States back(graph_.size());
  walk.go(home, back.set(start));
  walk.loop = first;
}

}  // namespace tropism::explore
