#include "tools/verify/epistemic.hpp"

#include <boost/pending/disjoint_sets.hpp>

namespace tropism::verify {
namespace {

class Views {
 public:
  explicit Views(Model& model) : model_(model) {}

  /// In the middle of a step, an agent is told apart by where the step begins and ends.
  Id of(StateView state, Id agent) {
    const Id before = of(state.scene(), state.local(agent));
    if (!state.is_mid_step() || model_.midst(state).actor.agent != agent) return before;
    const Model::Midst midst = model_.midst(state);
    const Step& step = model_.sandbox.step(midst.step);
    return views_(std::array{before, of(step.scene, step.local), midst.moment});
  }

 private:
  Id of(Id scene, Id local) {
    const auto [id, is_new] = locals_.intern(std::array{scene, local});
    if (is_new) {
      Bench& bench = model_.sandbox.bench;
      Agent& agent = bench.load(scene, local);
      // The commitment stores are public. Another scene may have the same agents in another order.
      std::vector<Id> words{bench.view(agent), bench.stores(scene)};
      append_wide(words, agent.name);
      of_local_.push_back(views_(words));
    }
    return of_local_[id];
  }

  Model& model_;
  Interner locals_;
  std::vector<Id> of_local_;
  Interner views_;
};

}  // namespace

States known_in(const Search& graph, Model& model, Valuation& valuation, const Rule& knowers, const States& fact) {
  std::vector<std::vector<Id>> groups;
  for (Id scene = 0; scene < model.sandbox.bench.scenes(); ++scene)
    groups.push_back(valuation.agents_meant(knowers, scene));
  Views views(model);
  boost::disjoint_sets_with_storage<> alike(graph.size());
  std::vector<Id> first_with_view;
  for (Id id = 0; id < graph.size(); ++id) {
    for (const Id agent : groups[graph.state(id).scene()]) {
      const Id view = views.of(graph.state(id), agent);
      if (view >= first_with_view.size()) first_with_view.resize(view + 1, none);
      if (first_with_view[view] == none) first_with_view[view] = id;
      alike.union_set(id, first_with_view[view]);
    }
  }
  States doubted(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    if (!fact[id] || groups[graph.state(id).scene()].empty()) doubted.set(alike.find_set(id));
  }
  States known(graph.size());
  for (Id id = 0; id < graph.size(); ++id) known[id] = !doubted[alike.find_set(id)];
  return known;
}

}  // namespace tropism::verify
