// The runtime's part in a cluster. Every node has an `Agent` for each agent that it knows of, but only the one that it
// lives on runs it. What crosses between nodes is in cluster_site.cpp; exclusive conversations are in
// cluster_claims.cpp.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/runtime/local_site.hpp"
#include "engine/runtime/parcel_writer.hpp"

namespace tropism {

class ClusterSite final : public LocalSite {
 public:
  ClusterSite(Interpreter& interpreter, const Placement& placement)
      : LocalSite(interpreter), parcels(world_, placement), placement_(placement) {}

  void unpack(const Parcel& parcel) override;
  bool is_home_of(Term name) override { return placement_.home_of(world_.bindings, name) == placement_.self; }
  void place(Agent& agent) override;
  /// Only the node that a name belongs to can tell whether it is free.
  void ask_to_spawn(const Agent& asker, Term name, Term wanted, Term plan) override;
  void announce(Agent& agent) override;
  Claim& enter(Conversation& conversation) override { return world_.arbiter.add(conversation); }
  void admit(Claim& claim, bool may_lag) override;
  void release(Claim& claim) override;
  /// Only the whole cluster moves a virtual clock.
  [[nodiscard]] bool ticks_apart() const override { return !world_.clock.is_real; }
  void mark() override;
  void save(Packer& out) const override;
  void load(Unpacker& in) override;
  [[nodiscard]] bool could_have(const Claim& /*claim*/) const override { return true; }

  /// The most mail that has come for one agent since this was last asked.
  std::size_t take_depth();

  ParcelWriter parcels;

 private:
  /// What the arbiter's node knows of a conversation of any node: its name and its parties.
  struct Claimant {
    Ref<Conversation> conversation;
    /// The nodes that have reported its end.
    std::uint64_t releases = 0;
  };

  void route(std::unique_ptr<Mail> mail) override;
  bool follow_up() override;
  /// Takes in the next record of a parcel. Throws SnapshotError.
  void read(std::uint32_t node, Unpacker& in);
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
  Claim& line_up(const ClaimRecord& claim);
  void admit_if_first(const Claim& claim);
  void report_closed(const Conversation& conversation, bool has_begun);

  const Placement& placement_;
  bool has_news_ = false;
  boost::unordered_flat_map<const Agent*, std::size_t> arrived_;
  std::vector<std::pair<Ref<Conversation>, bool>> closing_;
  /// These two are used only on the arbiter's node.
  Arbiter arbiter_;
  boost::unordered_flat_map<std::uint64_t, Claimant> claimants_;
};

}  // namespace tropism
