#include "tools/verify/reduction.hpp"

namespace tropism::verify {

bool Reduction::suits(const Model& model) {
  const Program& program = model.sandbox.program();
  // Which agents exist is shared state, if any rule can both change it and ask.
  const auto has = [&](auto test) { return std::ranges::any_of(program.store.intents, test); };
  const bool stops = has([](const Intent& intent) { return intent.kind == ActKind::stop; });
  const bool may_broadcast = has([&](const Intent& intent) {
    return intent.kind == ActKind::speech && intent.target != Intent::Target::named &&
           (!intent.receivers.has_node() || intent.receivers.functor()->name() == "allother");
  });
  const bool reads_roster = std::ranges::any_of(program.store.outlines, &Outline::reads_roster);
  // A step of an environment changes its inhabitants too.
  const bool has_environment =
      std::ranges::any_of(program.rule_sets, [](const RuleSet& rules) { return rules.habitat != nullptr; });
  return !has_environment && !model.has_free_time() && !program.asks_knowledge && !program.reads_commitments &&
         program.spawnable.empty() && !(stops && (may_broadcast || reads_roster));
}

bool Reduction::has_mail(StateView state, Id receiver, Id sender) const {
  return std::ranges::any_of(model_.inboxes.contents(state.inbox(receiver)),
                             [&](Id item) { return model_.inboxes[item].sender == sender; });
}

bool Reduction::is_engaged(StateView state, Id party, Id peer) const {
  return std::ranges::binary_search(model_.sandbox[state.local(party)].peers, peer) || has_mail(state, party, peer);
}

void Reduction::learn(StateView state, const Transition& transition) {
  const Id agent = transition.way.actor.agent;
  const auto note = [&](Id receiver) {
    if (!is_engaged(state, agent, receiver) && writers_[receiver].insert(agent).second)
      misled_ = misled_ || has_reduced_;
  };
  for (const auto& [receiver, item] : transition.step->sends) note(receiver);
  for (const Id peer : model_.sandbox[transition.step->local].peers) note(peer);
}

Id Reduction::close_over(StateView state, Id seed) {
  members_.assign(state.agents(), false);
  members_[seed] = true;
  Id count = 0;
  for (pending_.assign(1, seed); !pending_.empty();) {
    const Id agent = pending_.back();
    pending_.pop_back();
    const Local& local = model_.sandbox[state.local(agent)];
    if (transitions_[agent] == none || local.awaits_admission) return none;
    count += transitions_[agent];
    if (local.has_notice) continue;
    for (Id other = 0; other < state.agents(); ++other) {
      if (members_[other] || !(is_engaged(state, other, agent) || writers_[agent].contains(other)) ||
          has_mail(state, agent, other))
        continue;
      members_[other] = true;
      pending_.push_back(other);
    }
  }
  return count;
}

const std::vector<bool>& Reduction::choose(StateView state, const Successors& successors) {
  chosen_.clear();
  if (state.is_mid_step()) return chosen_;
  writers_.resize(state.agents());
  transitions_.assign(state.agents(), 0);
  for (const Transition& transition : successors.transitions) {
    if (transition.way.actor.is_time()) return chosen_;
    learn(state, transition);
    const Id agent = transition.way.actor.agent;
    const bool is_noticed = successors.target(transition).queue() != state.queue() || !transition.step->claim.empty() ||
                            valuation_.can_tell(state, *transition.step);
    transitions_[agent] = is_noticed || transitions_[agent] == none ? none : transitions_[agent] + 1;
  }
  std::size_t fewest = successors.transitions.size();
  for (Id seed = 0; seed < state.agents() && fewest > 1; ++seed) {
    if (transitions_[seed] == 0 || transitions_[seed] >= fewest) continue;
    if (const Id count = close_over(state, seed); count < fewest) {
      fewest = count;
      chosen_ = members_;
      has_reduced_ = true;
    }
  }
  return chosen_;
}

bool Reduction::was_misled() {
  has_reduced_ = false;
  return std::exchange(misled_, false);
}

}  // namespace tropism::verify
