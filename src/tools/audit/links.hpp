// Checks that each node of a cluster took exactly the messages that the others' transcripts say were sent to it.
#pragma once

#include <map>

#include "store/merge.hpp"

namespace tropism::audit {

/// What to make of a message whose thread the auditor does not know. Once a node is pruned, a thread between two nodes
/// may have lost its beginning.
enum class Beginning : std::uint8_t { here, maybe_here, elsewhere };

/// What became of the messages from one node to another.
struct LinkTally {
  /// The first three are no fault. Nothing can be said of one that either end has pruned, or not yet come to.
  enum Fate : std::uint8_t { taken, under_way, unchecked, lost, doubled, out_of_order, altered, fates };

  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::array<std::uint64_t, fates> counts{};
  /// On the sender's node, of the first message that went wrong.
  std::uint64_t first_fault = 0;
};

class LinkAuditor {
 public:
  explicit LinkAuditor(NodeRuns& runs);
  LinkAuditor(const LinkAuditor&) = delete;
  LinkAuditor& operator=(const LinkAuditor&) = delete;
  ~LinkAuditor();

  /// Takes each event of the merge in turn.
  Beginning take(const Event& event, const Origin& origin);
  /// The links between given nodes that carried any message.
  std::vector<LinkTally> finish();

 private:
  class Link;

  Link& link(std::uint32_t from, std::uint32_t to);

  NodeRuns& runs_;
  bool is_pruned_;
  ParcelReader parcels_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::unique_ptr<Link>> links_;
};

}  // namespace tropism::audit
