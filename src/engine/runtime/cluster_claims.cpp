// Exclusive conversations in a cluster: one node keeps all the lines, and admits by post.
//
// Word of a conversation's end reaches that node by way of each party's node. So the end is in every party's mailbox
// before the next conversation can open, as on one machine.
#include <set>

#include "engine/runtime/cluster.hpp"

namespace tropism {

void Cluster::claim(const Conversation& conversation) { dispatch.write(Placement::arbiter, claim_of(conversation)); }

ClaimRecord Cluster::claim_of(const Conversation& conversation) {
  ClaimRecord claim{conversation.initiator->name, conversation.number};
  for (const Thread& thread : conversation.threads) claim.parties.push_back(thread.peer);
  return claim;
}

void Cluster::take(std::uint32_t /*node*/, const ClaimRecord& claim) { admit(enter(claim)); }

Claim& Cluster::enter(const ClaimRecord& claim) {
  Agent& initiator = agent_named(claim.initiator);
  const Ref<Conversation> conversation(new Conversation(initiator.rules.language->no_protocol(), Role::initiator));
  conversation->initiator = &initiator;
  conversation->number = claim.number;
  conversation->key = conversation_key(initiator.label_hash, conversation->number);
  for (const Term party : claim.parties) {
    Unpacker::require(conversation->thread_with(party) == Conversation::no_thread);
    conversation->add_thread(party);
  }
  Unpacker::require(pleas_.try_emplace(conversation->key, Plea{conversation}).second);
  return arbiter_.claim(*conversation);
}

void Cluster::admit(const Claim& claim) {
  if (claim.waits == 0) interpreter_.conversations().post_admission(*claim.conversation);
}

void Cluster::release(Conversation& conversation, bool has_begun) { closing_.emplace_back(&conversation, has_begun); }

void Cluster::report_closed(const Conversation& conversation, bool has_begun) {
  std::set<std::uint32_t> nodes{placement_.self};
  for (const Thread& thread : conversation.threads) {
    if (has_begun) nodes.insert(placement_.home_of(world_.bindings, thread.peer));
  }
  for (const std::uint32_t node : nodes) dispatch.write(node, ClosedRecord{conversation.key, nodes.size()});
}

void Cluster::take(std::uint32_t /*node*/, const ClosedRecord& closed) {
  dispatch.write(Placement::arbiter, ReleasedRecord{closed});
}

void Cluster::take(std::uint32_t /*node*/, const ReleasedRecord& released) {
  const auto plea = pleas_.find(released.conversation);
  if (plea == pleas_.end() || ++plea->second.releases < released.nodes) return;
  for (const Claim* promoted : arbiter_.release(*arbiter_.find(*plea->second.conversation))) admit(*promoted);
  pleas_.erase(plea);
}

}  // namespace tropism
