// The runtime's part in a cluster. Every node has an `Agent` for each agent that it knows of, but only the one that it
// lives on runs it. What crosses between nodes is in cluster.cpp; exclusive conversations are in cluster_claims.cpp.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/runtime/dispatch.hpp"
#include "engine/runtime/interpreter.hpp"

namespace tropism {

class Cluster {
 public:
  Cluster(World& world, Interpreter& interpreter);

  /// Whether the mail is for another node. If so, it is on its way.
  bool forward(const Mail& mail);
  /// An agent of this node has been spawned, has stopped, or is back.
  void announce(Agent& agent);
  /// Only the node that a name belongs to can tell whether it is free.
  void ask_to_spawn(std::uint32_t node, const Agent& asker, Term name, Term plan);
  void claim(const Conversation& conversation);
  void release(Conversation& conversation, bool has_begun);

  /// Takes in the next record of a parcel. Throws SnapshotError.
  void read(std::uint32_t node, Unpacker& in);
  /// Does what had to wait until the post was delivered. True if there was anything.
  bool follow_up();
  /// The most mail that has come for one agent since this was last asked.
  std::size_t take_depth();

  void before_sweep();
  void save(Packer& out) const;
  void load(Unpacker& in);

  Dispatch dispatch;
  /// For an observer: the agent of another node whose `spawn` is being carried out, if any.
  const Agent* spawning_for = nullptr;

 private:
  /// The arbiter's record of a conversation: its name and its parties.
  struct Plea {
    Ref<Conversation> conversation;
    /// The nodes that have reported its end.
    std::uint64_t releases = 0;
  };

  [[nodiscard]] Agent& agent_named(Term name) const;
  /// Each is given the node that the record came from.
  void take(std::uint32_t node, const MailRecord& record);
  void take(std::uint32_t node, const NewsRecord& news);
  void take(std::uint32_t node, const SpawnRecord& spawn);
  void take(std::uint32_t node, const SpawnedRecord& spawned);

  // cluster_claims.cpp
  void take(std::uint32_t node, const ClaimRecord& claim);
  void take(std::uint32_t node, const ClosedRecord& closed);
  void take(std::uint32_t node, const ReleasedRecord& released);
  static ClaimRecord claim_of(const Conversation& conversation);
  Claim& enter(const ClaimRecord& claim);
  void admit(const Claim& claim);
  void report_closed(const Conversation& conversation, bool has_begun);

  World& world_;
  Interpreter& interpreter_;
  const Placement& placement_;
  bool has_news_ = false;
  boost::unordered_flat_map<const Agent*, std::size_t> arrived_;
  std::vector<std::pair<Ref<Conversation>, bool>> closing_;
  /// These two are used only on the arbiter's node.
  Arbiter arbiter_;
  boost::unordered_flat_map<std::uint64_t, Plea> pleas_;
};

}  // namespace tropism
