// A message as one number. Each node of a cluster counts its own from 1, so one from another node has that node too.
#pragma once

#include "engine/runtime/world_view.hpp"
#include "store/merge.hpp"

namespace tropism {

/// For a message of the run's own node, or of one machine, it is the seq.
using MessageId = std::uint64_t;

constexpr unsigned seq_bits = 48;

constexpr MessageId foreign_id(std::uint32_t node, std::uint64_t seq) {
  return ((std::uint64_t{node} + 1) << seq_bits) | seq;
}
constexpr bool is_foreign(MessageId id) { return (id >> seq_bits) != 0; }
constexpr std::uint32_t foreign_node(MessageId id) { return static_cast<std::uint32_t>(id >> seq_bits) - 1; }
constexpr std::uint64_t seq_of(MessageId id) { return id & ((std::uint64_t{1} << seq_bits) - 1); }

inline MessageId id_of(const Mail& message) {
  return message.sender->is_remote ? foreign_id(message.sender->node, message.serial) : message.serial;
}
/// In the merge of one database alone.
inline MessageId id_of(const Origin& origin) {
  return origin.is_hearsay() ? foreign_id(origin.node, origin.seq) : origin.seq;
}

}  // namespace tropism
