// The events of several nodes as one transcript, in causal order, with one block of each node in memory.
//
// A node's inbox says after which of its events it took each parcel, and how many the sender had had by then. Of the
// events that this leaves free, the earliest comes next, and then that of the node that the placement names first.
#pragma once

#include "store/node_runs.hpp"
#include "store/parcel_messages.hpp"

namespace tropism {

/// Where an event of a merged transcript came from.
struct Origin {
  /// The node at which it happened, and its seq there.
  std::uint32_t node = 0;
  std::uint64_t seq = 0;
  /// The node whose database told of it, and how many events that one had had.
  std::uint32_t witness = 0;
  std::uint64_t position = 0;
  /// Known only for hearsay.
  bool opens = false;

  /// Its sender's database is missing, or ends before it, so it was read from its receiver's inbox, and has no state.
  [[nodiscard]] bool is_hearsay() const { return witness != node; }
};

class Merge {
 public:
  /// A run on one machine comes as it is. Only there does the range save any reading.
  explicit Merge(const NodeRuns& runs, const EventRange& range = {});
  Merge(const Merge&) = delete;
  Merge& operator=(const Merge&) = delete;
  ~Merge();

  /// Null at the end. The event lasts until the next call. A cluster's messages are numbered anew from 1.
  const Event* next();
  [[nodiscard]] const Origin& origin() const { return origin_; }
  /// How many events came before that one.
  [[nodiscard]] std::uint64_t position() const { return is_cluster_ ? events_ - 1 : origin_.position; }

 private:
  struct Lane;

  Lane* earliest();
  Lane* first_to_move(Lane& lane);
  void take_parcel(Lane& lane);
  const Event* renumbered(const Event& event, std::int64_t time);

  bool is_cluster_;
  /// By node; null for one that was not given.
  std::vector<std::unique_ptr<Lane>> lanes_;
  /// The one whose event was given last.
  Lane* spent_ = nullptr;
  ParcelReader parcels_;
  std::vector<Carried> hearsay_;
  std::size_t next_hearsay_ = 0;
  std::int64_t heard_at_ = 0;
  Event event_;
  Origin origin_;
  std::uint64_t events_ = 0;
  std::uint64_t messages_ = 0;
};

}  // namespace tropism
