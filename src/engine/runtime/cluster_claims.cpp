// Exclusive conversations in a cluster: one node keeps all the lines, and admits by mail.
//
// Word of a conversation's end reaches that node by way of each party's node. So the end is in every party's mailbox
// before the next conversation can open, as on one machine.
#include <set>

#include "engine/runtime/cluster_site.hpp"

namespace tropism {

void ClusterSite::admit(Claim& claim, bool /*may_lag*/) {
  parcels.write(Placement::arbiter, claim_of(*claim.conversation));
}

ClaimRecord ClusterSite::claim_of(const Conversation& conversation) {
  ClaimRecord claim{conversation.initiator->name, conversation.number};
  for (const Thread& thread : conversation.threads) claim.parties.push_back(thread.peer);
  return claim;
}

void ClusterSite::take(std::uint32_t /*node*/, const ClaimRecord& claim) { admit_if_first(line_up(claim)); }

Claim& ClusterSite::line_up(const ClaimRecord& claim) {
  Agent& initiator = agent_named(claim.initiator);
  const Ref<Conversation> conversation(new Conversation(initiator.rules.language->no_protocol(), Role::initiator));
  conversation->initiator = &initiator;
  conversation->number = claim.number;
  conversation->key = conversation_key(initiator.label_hash, conversation->number);
  for (const Term party : claim.parties) {
    Unpacker::require(conversation->thread_with(party) == Conversation::no_thread);
    conversation->add_thread(party);
  }
  Unpacker::require(claimants_.try_emplace(conversation->key, Claimant{conversation}).second);
  Claim& made = arbiter_.add(*conversation);
  arbiter_.line_up(made);
  return made;
}

void ClusterSite::admit_if_first(const Claim& claim) {
  if (claim.waits == 0) interpreter_.conversations().send_admission(*claim.conversation);
}

void ClusterSite::release(Claim& claim) {
  closing_.emplace_back(claim.conversation, claim.stage == Claim::Stage::ongoing);
  world_.arbiter.release(claim);
}

void ClusterSite::report_closed(const Conversation& conversation, bool has_begun) {
  std::set<std::uint32_t> nodes{placement_.self};
  for (const Thread& thread : conversation.threads) {
    if (has_begun) nodes.insert(placement_.home_of(world_.bindings, thread.peer));
  }
  for (const std::uint32_t node : nodes) parcels.write(node, ClosedRecord{conversation.key, nodes.size()});
}

void ClusterSite::take(std::uint32_t /*node*/, const ClosedRecord& closed) {
  parcels.write(Placement::arbiter, ReleasedRecord{closed});
}

void ClusterSite::take(std::uint32_t /*node*/, const ReleasedRecord& released) {
  const auto claimant = claimants_.find(released.conversation);
  if (claimant == claimants_.end() || ++claimant->second.releases < released.nodes) return;
  for (const Claim* promoted : arbiter_.release(*arbiter_.find(*claimant->second.conversation)))
    admit_if_first(*promoted);
  claimants_.erase(claimant);
}

}  // namespace tropism
