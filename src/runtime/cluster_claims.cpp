// Exclusive conversations in a cluster: one node keeps all the lines, and admits by post.
//
// Word of a conversation's end reaches that node by way of each party's node. So the end is in every party's mailbox
// before the next conversation can open, as on one machine.
#include <set>

#include "runtime/cluster.hpp"

namespace tropism {

void Cluster::claim(const Conversation& conversation) {
  write_claim(dispatch.write(Placement::arbiter, Record::claim), conversation);
}

void Cluster::write_claim(Packer& out, const Conversation& conversation) {
  out.term(conversation.initiator->name);
  out.number(conversation.number);
  for (const Thread& thread : conversation.threads) out.term(thread.peer);
  out.term({});
}

Claim& Cluster::read_claim(Unpacker& in) {
  Agent& initiator = read_agent(in);
  const Ref<Conversation> conversation(new Conversation(initiator.rules.language->no_protocol(), Role::initiator));
  conversation->initiator = &initiator;
  conversation->number = in.number();
  conversation->key = conversation_key(initiator.label_hash, conversation->number);
  while (const Term party = in.term()) {
    Unpacker::require(party.is_ground() && conversation->thread_with(party) == Conversation::no_thread);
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
  for (const std::uint32_t node : nodes) {
    Packer& out = dispatch.write(node, Record::closed);
    out.number(conversation.key);
    out.number(nodes.size());
  }
}

void Cluster::read_closed(Unpacker& in) {
  const std::uint64_t key = in.number();
  const std::uint64_t nodes = in.number();
  Packer& out = dispatch.write(Placement::arbiter, Record::released);
  out.number(key);
  out.number(nodes);
}

void Cluster::read_released(Unpacker& in) {
  const auto plea = pleas_.find(in.number());
  const std::uint64_t nodes = in.number();
  if (plea == pleas_.end() || ++plea->second.releases < nodes) return;
  for (const Claim* promoted : arbiter_.release(*arbiter_.find(*plea->second.conversation))) admit(*promoted);
  pleas_.erase(plea);
}

}  // namespace tropism
