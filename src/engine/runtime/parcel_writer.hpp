// What this node has to tell the others, packed into parcels.
//
// News of agents that were spawned or have stopped goes ahead of every record, whoever it came from. So a node knows at
// least what the sender of its mail knew, and a record can name any agent.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/records.hpp"
#include "engine/runtime/world.hpp"

namespace tropism {

class ParcelWriter {
 public:
  ParcelWriter(const World& world, const Placement& placement)
      : told(placement.nodes.size()), world_(world), self_(placement.self), packers_(told.size()) {}

  void write(std::uint32_t node, const Record& record);
  /// Brings the node up to date with the news.
  void tell(std::uint32_t node);
  /// Ends the parcels under way, which hold terms.
  void seal();
  [[nodiscard]] bool has_parcels() const { return is_packing_ || !sealed_.empty(); }
  /// Each has only its node and its bytes.
  std::vector<Parcel> take();
  /// What this node has written to itself.
  std::string take_own() { return finish(self_); }

  /// False for a run that is only run again.
  bool keeps_parcels = false;
  /// The agents that have changed, and how many of those each node has been told of.
  std::vector<const Agent*> news;
  std::vector<std::size_t> told;

 private:
  Packer& packer(std::uint32_t node);
  std::string finish(std::uint32_t node);
  void seal(std::uint32_t node);

  const World& world_;
  std::uint32_t self_;
  std::vector<std::optional<Packer>> packers_;
  std::vector<Parcel> sealed_;
  bool is_packing_ = false;
};

}  // namespace tropism
