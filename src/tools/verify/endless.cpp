#include "tools/verify/endless.hpp"

namespace tropism::verify {

std::optional<Refutation> find_bad_loop(const Search& graph, Model& model, Valuation& valuation,
                                        const Fairness& fairness) {
  const auto loop_within = [&](const Region& region, const auto& reason) -> std::optional<Refutation> {
    const std::size_t nearest = fairness.cycling_within(region).find_first();
    if (nearest == States::npos) return std::nullopt;
    Walk walk(graph, static_cast<Id>(nearest));
    fairness.go_round(region, walk);
    return Refutation{Refutation::Kind::bad_loop, reason(graph.state(walk.state)), std::move(walk.path)};
  };

  std::map<std::pair<Id, Debt>, States> owing;
  States unmet(graph.size());
  const States& cyclic = fairness.cyclic();
  for (std::size_t id = cyclic.find_first(); id != States::npos; id = cyclic.find_next(id)) {
    const StateView state = graph.state(static_cast<Id>(id));
    unmet[id] = !valuation.unmet(state).empty();
    for (Id agent = 0; agent < state.agents(); ++agent) {
      for (const Debt& debt : model.sandbox[state.local(agent)].debts)
        owing.try_emplace({agent, debt}, graph.size()).first->second.set(id);
    }
  }
  for (const auto& [key, states] : owing) {
    const auto& [agent, debt] = key;
    const auto pays = [&](Way way) {
      return way.actor.agent == agent && std::ranges::count(model.sandbox.step(way.step).renewed, debt) > 0;
    };
    if (auto found =
            loop_within({states, pays}, [&](StateView state) { return valuation.text_of(state, agent, debt); }))
      return found;
  }
  return loop_within({unmet}, [&](StateView state) { return valuation.unmet(state); });
}

}  // namespace tropism::verify
