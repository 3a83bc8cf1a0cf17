// In a run, the commitment stores change when a round ends, so several agents can speak before any sees what the others
// have said. Until then their mail is *unpublished*: it cannot be read, and they take no other step.
#include "tools/verify/model.hpp"

namespace tropism::verify {

bool Model::has_unpublished(StateView state, Id sender) const {
  const Words mail = lists_[state[StateView::unpublished_at]];
  for (std::size_t at = 1; at < mail.size(); at += 2) {
    if (inboxes[mail[at]].sender == sender) return true;
  }
  return false;
}

bool Model::has_arrived(StateView state, Id agent, Id sender) const {
  if (state.is_published()) return true;
  const Words mail = lists_[state[StateView::unpublished_at]];
  Id on_the_way = 0;
  for (std::size_t at = 0; at < mail.size(); at += 2)
    on_the_way += mail[at] == agent && inboxes[mail[at + 1]].sender == sender ? 1 : 0;
  return sender != arbiter && unread(state, agent, sender) > on_the_way;
}

void Model::publish(StateView state, Successors& successors) {
  const Id id = sandbox.publish(state.scene(), lists_[state[StateView::unpublished_at]]);
  const Step& step = sandbox.step(id);
  const std::span next = begin(state, {{.sender = Actor::ledger}, id}, false, successors);
  successors.transitions.back().step = &step;
  next[StateView::scene_at] = step.scene;
  next[StateView::unpublished_at] = empty_list;
  for (const Id reader : step.woken) next[StateView::local_at(reader)] = sandbox.woken(step.scene, state.local(reader));
}

}  // namespace tropism::verify
