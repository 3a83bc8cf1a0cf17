// What a node of a cluster keeps beside its run: who it and its peers are, and the parcels that they have yet to
// commit.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "record/input.hpp"
#include "store/sqlite.hpp"

namespace tropism {

extern const char* const node_schema;

/// How to reach NATS. It holds no secret: all but the first are the paths of files.
struct Server {
  std::string url;
  std::string credentials{};
  std::string authority{};
  std::string certificate{};
  std::string key{};

  bool operator==(const Server&) const = default;
};

/// The parcels to and from one node. Each way they are numbered from 1, and a sum is the checksum of the last.
struct Channel {
  /// That of the node's database, or 0 until the two have met.
  std::uint64_t identity = 0;
  std::uint64_t sent = 0;
  std::uint64_t sent_sum = 0;
  /// How many of those it is known to have committed.
  std::uint64_t delivered = 0;
  std::uint64_t taken = 0;
  std::uint64_t taken_sum = 0;

  bool operator==(const Channel&) const = default;
};

struct NodeState {
  Server server;
  /// In milliseconds since 1970.
  std::int64_t created = 0;
  /// How often the cluster has come to rest, and then moved its clock or finished.
  std::uint64_t ticks = 0;
  /// One for each node. This node's own has only its identity.
  std::vector<Channel> channels;
};

/// One commit's part of that.
struct NodeChange {
  NodeState state;
  std::vector<std::shared_ptr<const Parcel>> sealed;
};

NodeState read_node_state(Database& database);
/// By node, and then by number.
std::vector<Parcel> read_outbox(Database& database);

/// The bytes of the parcels that a node holds from or for one other, in order.
class StoredParcels {
 public:
  static StoredParcels taken(Database& database, std::uint32_t from) {
    return {database, "SELECT bytes FROM inbox WHERE node = ? ORDER BY round, number", from};
  }
  static StoredParcels sealed(Database& database, std::uint32_t to, std::uint64_t after) {
    return {database, "SELECT bytes FROM outbox WHERE node = ? AND number > ? ORDER BY number", to, after};
  }

  /// They last until the next call.
  std::optional<std::string_view> next() { return rows_.step() ? std::optional(rows_.bytes(0)) : std::nullopt; }

 private:
  StoredParcels(Database& database, const char* sql, auto... values) : rows_(database, sql) { rows_.with(values...); }

  Statement rows_;
};

class NodeTables {
 public:
  explicit NodeTables(Database& database);

  void write(const NodeChange& change);
  /// The parcels that a round began with, when the run had had so many events.
  void add_taken(std::uint64_t round, std::uint64_t events, const std::vector<Parcel>& parcels);

 private:
  Statement set_node_;
  Statement set_channel_;
  Statement add_sealed_;
  Statement drop_delivered_;
  Statement add_taken_;
  NodeState written_;
};

}  // namespace tropism
