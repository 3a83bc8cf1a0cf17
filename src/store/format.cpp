#include "store/format.hpp"

namespace tropism {

// A migration runs these too, so they pass over the tables that are there.
const char* const schema = R"sql(
CREATE TABLE IF NOT EXISTS programs(id INTEGER PRIMARY KEY, first_round INTEGER NOT NULL, format INTEGER NOT NULL,
  checksum INTEGER NOT NULL, name_width INTEGER NOT NULL, performative_width INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS sources(program INTEGER, id INTEGER, position INTEGER NOT NULL, shipped INTEGER NOT NULL,
  name TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY(program, id));
CREATE TABLE IF NOT EXISTS class_rules(program INTEGER, line INTEGER, source INTEGER NOT NULL, first INTEGER NOT NULL,
  last INTEGER NOT NULL, text TEXT NOT NULL, PRIMARY KEY(program, line)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS settings(id INTEGER PRIMARY KEY, program INTEGER NOT NULL, setting TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS words(id INTEGER PRIMARY KEY, word TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS progress(stage INTEGER NOT NULL, round INTEGER NOT NULL, time INTEGER NOT NULL,
  events INTEGER NOT NULL, messages INTEGER NOT NULL, checksum INTEGER NOT NULL,
  pruned_events INTEGER NOT NULL DEFAULT 0, pruned_messages INTEGER NOT NULL DEFAULT 0);
CREATE TABLE IF NOT EXISTS seal(commits INTEGER NOT NULL, sums BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS mark(bytes BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS losses(id INTEGER PRIMARY KEY, what TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS blocks(first_event INTEGER PRIMARY KEY, first_seq INTEGER NOT NULL,
  last_seq INTEGER NOT NULL, last_time INTEGER NOT NULL, checksum INTEGER NOT NULL, others INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS block_filters(first_event INTEGER PRIMARY KEY, filter BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS block_events(first_event INTEGER PRIMARY KEY, events TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS ended_sides(id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, sides TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS open_sides(agent_number INTEGER, local_id INTEGER, thread INTEGER,
  conversation TEXT NOT NULL, side TEXT NOT NULL, PRIMARY KEY(agent_number, local_id, thread)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS open_sides_by_conversation ON open_sides(conversation);
CREATE TABLE IF NOT EXISTS stretches(id INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS mentions(stretch INTEGER, conversation TEXT, parts INTEGER NOT NULL,
  PRIMARY KEY(stretch, conversation)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS outcomes(id INTEGER PRIMARY KEY, status TEXT NOT NULL UNIQUE);
REPLACE INTO outcomes VALUES (1, 'succeeded'), (2, 'failed');
CREATE TABLE IF NOT EXISTS snapshots(round INTEGER PRIMARY KEY, time INTEGER NOT NULL, events INTEGER NOT NULL,
  messages INTEGER NOT NULL, checksum INTEGER NOT NULL, format INTEGER NOT NULL, state BLOB NOT NULL);
)sql";

const char* const outside_schema = R"sql(
CREATE TABLE IF NOT EXISTS clock(epoch INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS inputs(round INTEGER PRIMARY KEY, time INTEGER NOT NULL, settled INTEGER NOT NULL,
  checksum INTEGER NOT NULL, inputs TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS letters(party INTEGER, number INTEGER, seq INTEGER NOT NULL, kind INTEGER NOT NULL,
  conversation TEXT NOT NULL, line TEXT NOT NULL, PRIMARY KEY(party, number)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS letters_by_conversation ON letters(party, conversation);
CREATE INDEX IF NOT EXISTS letters_by_seq ON letters(party, seq) WHERE kind > 0;
CREATE TABLE IF NOT EXISTS used_ids(party INTEGER, id TEXT, seq INTEGER NOT NULL, conversation TEXT NOT NULL,
  PRIMARY KEY(party, id)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS acknowledgements(party INTEGER PRIMARY KEY, number INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS kept_lines(number INTEGER PRIMARY KEY, party INTEGER NOT NULL, typed INTEGER NOT NULL,
  line BLOB NOT NULL);
)sql";

std::uint64_t InputRow::checksum() const {
  std::uint64_t sum = mix(mix(mix(hash_text(inputs), round), static_cast<std::uint64_t>(time)), settled ? 1 : 0);
  for (const Parcel& parcel : parcels) {
    for (const std::uint64_t value :
         {std::uint64_t{parcel.node}, parcel.number, events, parcel.events, hash_text(parcel.bytes)})
      sum = mix(sum, value);
  }
  return sum;
}

std::uint64_t Progress::checksum() const {
  std::uint64_t sum = 1;
  for (const std::uint64_t value :
       {static_cast<std::uint64_t>(stage), round, static_cast<std::uint64_t>(time), events, messages})
    sum = mix(sum, value);
  return sum;
}

}  // namespace tropism
