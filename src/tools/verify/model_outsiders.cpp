// When an outside party may speak. outsiders.hpp has what it may say.
#include <set>

#include "tools/verify/model.hpp"

namespace tropism::verify {

/// One that has ended counts while an agent is still at work on it, or else a party could heap up work for ever.
std::size_t Model::conversations_opened_by(StateView state, Id party) const {
  std::set<Name> names;
  for (Id agent = 0; agent < state.agents(); ++agent) {
    const std::vector<Name>& records = sandbox[state.local(agent)].records;
    names.insert(records.begin(), records.end());
    for (const Id item : inboxes.contents(state.inbox(agent))) names.insert(inboxes[item].conversation());
  }
  return static_cast<std::size_t>(std::ranges::count(names, party, &Name::first));
}

void Model::let_outsiders_speak(StateView state, bool waits, Successors& successors) {
  const bool is_settled = successors.transitions.empty();
  for (Id agent = 0; agent < state.agents(); ++agent) {
    if (!sandbox[state.local(agent)].is_external || has_unpublished(state, agent)) continue;
    const Id most = outsiders->liberties.most_open;
    const bool may_open = conversations_opened_by(state, agent) < most;
    for (const Saying* saying : outsiders->sayings(state.scene(), state.local(agent))) {
      if (saying->conversation ? unread(state, saying->receiver, agent) < most : may_open)
        move(state, actor_of(agent, Actor::outside), {.saying = saying}, none, waits, successors);
    }
  }
  if (is_settled && !successors.transitions.empty())
    begin(state, {{.sender = Actor::outside}}, false, successors)[StateView::midst_at] = StateView::silence;
}

}  // namespace tropism::verify
