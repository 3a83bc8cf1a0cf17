// The parcels under way to and from one other node.
//
// The server may lose, repeat or delay anything. The receiver takes only the next number; the sender keeps each parcel
// until the receiver's status says that it is committed, and starts again from there whenever either has reconnected.
#pragma once

#include <chrono>
#include <deque>

#include "outside/cluster/status.hpp"

namespace tropism {

using Instant = std::chrono::steady_clock::time_point;

/// A parcel in pieces that the server accepts.
std::vector<std::string> frames_of(const Parcel& parcel, std::size_t most_bytes);

class Peer {
 public:
  /// Once so much waits for one node, the run is held back. No more than this is under way, either.
  static constexpr std::size_t window = std::size_t{8} << 20U;
  /// Four heartbeats.
  static constexpr auto longest_silence = std::chrono::seconds(2);
  static constexpr auto usual_patience = std::chrono::seconds(5);

  /// `self` is this node's place, and `place` the other's.
  Peer(std::uint32_t self, std::uint32_t place, const Channel& channel);

  /// False if it tells of parcels that this database does not have, or has in another form.
  bool hear(std::shared_ptr<const NodeStatus> status, const Channel& committed);
  [[nodiscard]] const std::shared_ptr<const NodeStatus>& status() const { return status_; }
  [[nodiscard]] bool is_present(Instant now) const;
  /// The connection is a new one.
  void start_again(Instant now);

  void add(std::shared_ptr<const Parcel> parcel);
  /// Those that should go out now.
  std::vector<std::shared_ptr<const Parcel>> take_due();
  [[nodiscard]] std::size_t waiting_bytes() const { return waiting_bytes_; }
  [[nodiscard]] std::uint64_t delivered() const { return delivered_; }

  /// True if that completes the next parcel.
  bool receive(std::string_view frame, Instant now);
  /// Whether parcels that it has sent have not come for seconds, though it is there.
  bool is_overdue(Instant now);

  /// When it was last heard live.
  std::optional<Instant> heard_at;
  /// Whole, in order, and not yet taken by the run.
  std::deque<Parcel> inbox;

 private:
  std::uint32_t self_;
  std::uint32_t place_;
  std::shared_ptr<const NodeStatus> status_;

  std::deque<std::shared_ptr<const Parcel>> outbox_;
  std::uint64_t delivered_;
  std::size_t waiting_bytes_ = 0;
  /// Those at the front of the outbox that have gone out.
  std::size_t flying_ = 0;
  std::size_t flying_bytes_ = 0;

  std::uint64_t received_;
  std::uint64_t received_sum_;
  std::string partial_;
  Instant progress_at_;
  std::chrono::seconds patience_ = usual_patience;
};

}  // namespace tropism
