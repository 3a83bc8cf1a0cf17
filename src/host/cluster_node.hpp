// A run's part in a cluster: it numbers the parcels that each commit sends, counts those that it takes, and moves the
// virtual clock or finishes when the whole cluster has come to rest.
#pragma once

#include "engine/runtime/cluster_site.hpp"
#include "host/console.hpp"
#include "outside/cluster/courier.hpp"
#include "store/encoder.hpp"

namespace tropism {

class ClusterNode {
 public:
  ClusterNode(World& world, Courier& courier, std::function<void()> wake);
  ClusterNode(const ClusterNode&) = delete;
  ClusterNode& operator=(const ClusterNode&) = delete;
  ~ClusterNode();

  /// Takes in what the others have said. Throws InputError if the cluster has refused this node.
  void listen();
  /// The time to which the clock must move now, if any.
  [[nodiscard]] std::optional<std::int64_t> next_tick() const;
  /// The same, for one who then moves it.
  std::optional<std::int64_t> take_tick();
  std::vector<Parcel> take_parcels();
  std::size_t take_depth() { return site_.take_depth(); }
  [[nodiscard]] bool is_held_back() const { return courier_.is_held_back(); }
  [[nodiscard]] bool are_all_present() const { return courier_.are_all_present(); }

  /// On a real clock, a node rests only when it is told that nothing more is to be expected, until its next round.
  void expect_nothing() { resting_round_ = world_.round; }
  [[nodiscard]] bool is_over() const;
  void finish();

  /// Whether the others are waiting for the next commit.
  [[nodiscard]] bool has_news() const;
  void hand_over(Batch& batch, Output& output);

 private:
  [[nodiscard]] bool is_at_rest() const;
  /// The status of a node that is at a later tick, or null.
  [[nodiscard]] const NodeStatus* forerunner() const;
  /// Nothing unless the cluster is at rest; then its earliest deadline, which is negative if it has none.
  [[nodiscard]] std::optional<std::int64_t> next_moment() const;

  World& world_;
  ClusterSite& site_;
  Courier& courier_;
  std::uint32_t self_;
  NodeState state_;
  /// This node's own is as of the last `hand_over`.
  Statuses statuses_;
  /// Something in `state_` that must not wait has changed.
  bool has_changed_ = true;
  bool has_finished_ = false;
  std::optional<std::uint64_t> resting_round_;
};

/// For a node whose run has finished: tells that again, in case another node has missed it.
void repeat_end(const World& world, Courier& courier, const std::atomic<bool>* interrupted);

}  // namespace tropism
