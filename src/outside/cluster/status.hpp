// What each node keeps telling all the others about itself. All that it says of the run has been committed,
// here or, for what has been delivered, by the receiver.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "language/compile/program.hpp"
#include "store/node_state.hpp"

namespace tropism {

struct NodeStatus {
  std::string node;
  /// Hashes, which all nodes must share.
  std::uint64_t program = 0;
  std::uint64_t placement = 0;
  std::uint64_t identity = 0;
  std::int64_t created = 0;
  std::vector<Channel> channels{};
  std::uint64_t ticks = 0;
  std::int64_t time = 0;
  /// It can do nothing more until a parcel comes or the clock moves.
  bool is_at_rest = false;
  /// Its earliest, or negative if it has none.
  std::int64_t deadline = -1;
  bool has_finished = false;

  // These are about the process, and are not stored.
  /// New with each connection to the server, when parcels may have been lost.
  std::uint64_t session = 0;
  /// The node that is too far behind for this one to go on, or negative.
  std::int64_t waits_for = -1;
  bool is_leaving = false;
};

/// By node. Null for one of which nothing is known.
using Statuses = std::vector<std::shared_ptr<const NodeStatus>>;

/// Of a node that is not at rest.
NodeStatus status_of(const Program& program, const NodeState& state);

std::string to_json(const NodeStatus& status);
/// Nothing for text that no node of this version wrote.
std::optional<NodeStatus> read_status(std::string_view json);

/// Whether the whole cluster has come to rest: every node has, and has taken all that was sent to it.
///
/// The statuses may be of any age. Only a parcel or a tick wakes a node, and either would show in the counts (Mattern's
/// channel counting).
bool is_quiescent(const Statuses& statuses);

}  // namespace tropism
