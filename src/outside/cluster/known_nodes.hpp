// What a node knows of its cluster, and what it concludes. It does no I/O, and the courier guards it with a lock.
#pragma once

#include <functional>

#include "outside/cluster/membership.hpp"
#include "outside/cluster/peer.hpp"

namespace tropism {

class KnownNodes {
 public:
  KnownNodes(Placement placement, NodeStatus own, std::vector<Parcel> outbox,
             std::function<void(std::string_view)> report);

  /// Throws InputError if this node may not take part.
  void meet(const NodeStatus& other, Arrival arrival) const;
  /// A peer's status: live, or with no time, as the server has kept it. Throws InputError as `meet` does.
  /// True if the peer has connected anew.
  bool hear(NodeStatus other, std::optional<Instant> now);
  /// The run has committed this.
  void commit(const NodeStatus& status, std::span<const std::shared_ptr<const Parcel>> sealed);
  /// Sets `own.waits_for`, and returns whether the run must wait.
  bool weigh_backlog(Instant now);
  /// Says which nodes have gone, are slow, or are back.
  void report_changes(Instant now);
  void start_again(Instant now);

  [[nodiscard]] bool are_all_present(Instant now) const;
  /// The peers that are not known to have heard that the run is over.
  [[nodiscard]] std::vector<std::string> unfinished() const;
  /// As far as this process has met the node, which may be ahead of what is committed. 0 if not.
  [[nodiscard]] std::uint64_t identity_of(std::uint32_t node) const { return known_.channels[node].identity; }

  const Placement placement;
  NodeStatus own;
  /// By node; that for this one is not used.
  std::vector<Peer> peers;

 private:
  enum class Condition : std::uint8_t { well, absent, slow };
  struct LastReport {
    Condition condition = Condition::well;
    Instant at{};
    Instant kept_up_at{};
    bool was_full = false;
  };

  [[nodiscard]] bool leads_back(std::uint32_t node, Instant now) const;
  [[nodiscard]] std::string describe(std::uint32_t node, Condition condition, Instant now) const;

  std::function<void(std::string_view)> report_;
  /// `own`, with every identity that has been met.
  NodeStatus known_;
  std::vector<LastReport> last_reports_;
  Instant connected_at_;
  std::string last_conflict_;
};

}  // namespace tropism
