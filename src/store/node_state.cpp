#include "store/node_state.hpp"

#include <fmt/core.h>

namespace tropism {

const char* const node_schema = R"sql(
CREATE TABLE node(id INTEGER PRIMARY KEY, created INTEGER NOT NULL, ticks INTEGER NOT NULL, url TEXT NOT NULL,
                  credentials TEXT NOT NULL, authority TEXT NOT NULL, certificate TEXT NOT NULL, key TEXT NOT NULL);
CREATE TABLE channels(node INTEGER PRIMARY KEY, identity INTEGER NOT NULL, sent INTEGER NOT NULL,
                      sent_sum INTEGER NOT NULL, delivered INTEGER NOT NULL, taken INTEGER NOT NULL,
                      taken_sum INTEGER NOT NULL);
CREATE TABLE outbox(node INTEGER, number INTEGER, previous INTEGER NOT NULL, ticks INTEGER NOT NULL,
                    events INTEGER NOT NULL, checksum INTEGER NOT NULL, bytes BLOB NOT NULL,
                    PRIMARY KEY(node, number));
CREATE TABLE inbox(round INTEGER, node INTEGER, number INTEGER, events INTEGER NOT NULL,
                   sender_events INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY(round, node, number));
)sql";

NodeState read_node_state(Database& database) {
  Statement node(database, "SELECT created, ticks, url, credentials, authority, certificate, key FROM node");
  if (!node.step()) database.damaged("it does not say which node it is");
  const auto text = [&](int column) { return std::string(node.bytes(column)); };
  NodeState state{{text(2), text(3), text(4), text(5), text(6)}, node.integer(0), node.count(1), {}};
  for (Statement row(database, "SELECT * FROM channels ORDER BY node"); row.step();)
    state.channels.push_back({row.count(1), row.count(2), row.count(3), row.count(4), row.count(5), row.count(6)});
  return state;
}

std::vector<Parcel> read_outbox(Database& database) {
  const std::vector<Channel> channels = read_node_state(database).channels;
  std::vector<Parcel> parcels;
  Statement row(database, "SELECT previous, ticks, events, checksum, bytes FROM outbox WHERE node = ? AND number = ?");
  for (std::uint32_t node = 0; node < channels.size(); ++node) {
    for (std::uint64_t number = channels[node].delivered + 1; number <= channels[node].sent; ++number) {
      if (!row.with(node, number).step()) database.damaged(fmt::format("parcel {} is missing from its outbox", number));
      parcels.push_back({node, number, row.count(0), row.count(1), row.count(2), std::string(row.bytes(4))});
      if (parcels.back().checksum() != row.count(3))
        database.damaged(fmt::format("parcel {} of its outbox fails its checksum", number));
    }
  }
  return parcels;
}

NodeTables::NodeTables(Database& database)
    : set_node_(database, "INSERT OR REPLACE INTO node VALUES (1, ?, ?, ?, ?, ?, ?, ?)"),
      set_channel_(database, "INSERT OR REPLACE INTO channels VALUES (?, ?, ?, ?, ?, ?, ?)"),
      add_sealed_(database, "INSERT INTO outbox VALUES (?, ?, ?, ?, ?, ?, ?)"),
      drop_delivered_(database, "DELETE FROM outbox WHERE node = ? AND number <= ?"),
      add_taken_(database, "INSERT INTO inbox VALUES (?, ?, ?, ?, ?, ?)") {}

void NodeTables::write(const NodeChange& change) {
  const auto& [server, created, ticks, channels] = change.state;
  const bool is_first = written_.channels.empty();
  if (is_first || ticks != written_.ticks)
    set_node_.with(created, ticks, server.url, server.credentials, server.authority, server.certificate, server.key)
        .run();
  for (std::size_t node = 0; node < channels.size(); ++node) {
    if (!is_first && channels[node] == written_.channels[node]) continue;
    const auto& [identity, sent, sent_sum, delivered, taken, taken_sum] = channels[node];
    set_channel_.with(node, identity, sent, sent_sum, delivered, taken, taken_sum).run();
    drop_delivered_.with(node, delivered).run();
  }
  for (const auto& each : change.sealed) {
    add_sealed_
        .with(each->node, each->number, each->previous, each->ticks, each->events, each->checksum(), Blob{each->bytes})
        .run();
  }
  written_ = change.state;
}

void NodeTables::add_taken(std::uint64_t round, std::uint64_t events, const std::vector<Parcel>& parcels) {
  for (const Parcel& each : parcels)
    add_taken_.with(round, each.node, each.number, events, each.events, Blob{each.bytes}).run();
}

}  // namespace tropism
