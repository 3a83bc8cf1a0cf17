#include "store/format.hpp"

#include <set>

namespace tropism {

// The views use nothing newer than SQLite's JSON functions, so that any sqlite3 can read them.
const char* const schema = R"sql(
CREATE TABLE program(checksum INTEGER NOT NULL, name_width INTEGER NOT NULL, performative_width INTEGER NOT NULL);
CREATE TABLE sources(id INTEGER PRIMARY KEY, position INTEGER NOT NULL, shipped INTEGER NOT NULL, name TEXT NOT NULL,
                     text TEXT NOT NULL);
CREATE TABLE settings(id INTEGER PRIMARY KEY, setting TEXT NOT NULL);
CREATE TABLE words(id INTEGER PRIMARY KEY, word TEXT NOT NULL);
CREATE TABLE progress(stage INTEGER NOT NULL, round INTEGER NOT NULL, time INTEGER NOT NULL, events INTEGER NOT NULL,
                      messages INTEGER NOT NULL, checksum INTEGER NOT NULL,
                      pruned_events INTEGER NOT NULL DEFAULT 0, pruned_messages INTEGER NOT NULL DEFAULT 0);
CREATE TABLE blocks(first_event INTEGER PRIMARY KEY, first_seq INTEGER NOT NULL, last_seq INTEGER NOT NULL,
                    last_time INTEGER NOT NULL, checksum INTEGER NOT NULL);
CREATE TABLE block_filters(first_event INTEGER PRIMARY KEY, filter BLOB NOT NULL);
CREATE TABLE block_events(first_event INTEGER PRIMARY KEY, events TEXT NOT NULL);
CREATE TABLE ended_sides(id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, sides TEXT NOT NULL);
CREATE TABLE open_sides(agent_number INTEGER, local_id INTEGER, thread INTEGER, side TEXT NOT NULL,
                        PRIMARY KEY(agent_number, local_id, thread)) WITHOUT ROWID;
CREATE TABLE snapshots(round INTEGER PRIMARY KEY, time INTEGER NOT NULL, events INTEGER NOT NULL,
                       messages INTEGER NOT NULL, checksum INTEGER NOT NULL, state BLOB NOT NULL);

CREATE VIEW messages(seq, time, conversation, protocol, sender, receiver, performative, content, state) AS
SELECT first_seq + json_extract(e.value, '$[0]'),
       json_extract(e.value, '$[1]'),
       json_extract(e.value, CASE WHEN json_extract(e.value, '$[2]') > 0 THEN '$[5]' ELSE '$[6]' END)
         || ':' || abs(json_extract(e.value, '$[2]')),
       (SELECT word FROM words WHERE id = json_extract(e.value, '$[3]')),
       json_extract(e.value, '$[5]'),
       json_extract(e.value, '$[6]'),
       (SELECT word FROM words WHERE id = json_extract(e.value, '$[4]')),
       json_extract(e.value, '$[7]'),
       json_extract(e.value, '$[8]')
FROM blocks CROSS JOIN block_events USING (first_event) CROSS JOIN json_each(events) AS e
WHERE json_type(e.value, '$[0]') = 'integer';

CREATE VIEW conversations(conversation, agent, local_id, peer, role, protocol, state, status) AS
SELECT json_extract(side, CASE WHEN json_extract(side, '$[0]') > 0 THEN '$[4]' ELSE '$[5]' END)
         || ':' || abs(json_extract(side, '$[0]')),
       json_extract(side, '$[4]'),
       json_extract(side, '$[1]'),
       json_extract(side, '$[5]'),
       CASE WHEN json_extract(side, '$[0]') > 0 THEN 'initiator' ELSE 'participant' END,
       (SELECT word FROM words WHERE id = json_extract(side, '$[2]')),
       json_extract(side, '$[6]'),
       status
FROM (SELECT e.value AS side, CASE json_extract(e.value, '$[3]') WHEN 1 THEN 'succeeded' ELSE 'failed' END AS status
      FROM ended_sides CROSS JOIN json_each(sides) AS e
      UNION ALL
      SELECT side, 'open' FROM open_sides);
)sql";

const char* const outside_schema = R"sql(
CREATE TABLE clock(epoch INTEGER NOT NULL);
CREATE TABLE inputs(round INTEGER PRIMARY KEY, time INTEGER NOT NULL, settled INTEGER NOT NULL,
                    checksum INTEGER NOT NULL, inputs TEXT NOT NULL);
CREATE TABLE letters(party INTEGER, number INTEGER, seq INTEGER NOT NULL, kind INTEGER NOT NULL,
                     conversation TEXT NOT NULL, line TEXT NOT NULL, PRIMARY KEY(party, number)) WITHOUT ROWID;
CREATE INDEX letters_by_conversation ON letters(party, conversation);
CREATE INDEX letters_by_seq ON letters(party, seq) WHERE kind > 0;
CREATE TABLE used_ids(party INTEGER, id TEXT, seq INTEGER NOT NULL, conversation TEXT NOT NULL,
                      PRIMARY KEY(party, id)) WITHOUT ROWID;
CREATE TABLE acknowledgements(party INTEGER PRIMARY KEY, number INTEGER NOT NULL);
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

Words words_of(const Program& program) {
  std::set<std::string_view> words;
  for (const Language& language : program.languages) {
    for (const Performative& performative : language.performatives) words.insert(performative.name.text());
    for (const Protocol* protocol : language.protocols) words.insert(protocol->name.text());
  }
  return {words.begin(), words.end()};
}

std::uint64_t checksum_of(const ProgramText& text, const Words& words) {
  std::uint64_t sum = 1;
  for (const SourceFile& file : text.files)
    sum = mix(mix(mix(sum, hash_text(file.name)), hash_text(file.text)), file.shipped ? 1 : 0);
  for (const std::uint32_t file : text.order) sum = mix(sum, file);
  for (const auto* texts : {&text.settings, &words}) {
    for (const std::string& each : *texts) sum = mix(sum, hash_text(each));
  }
  return sum;
}

}  // namespace tropism
