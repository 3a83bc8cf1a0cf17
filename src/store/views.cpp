// What other programs read. The views use nothing newer than SQLite's JSON functions, so any sqlite3 can.
//
// They are written for SQLite's planner, and are right whatever it does:
// - `conversation` is a column of `mentions`, so a query that gives one puts that constant in its place. The second
//   term on `stretch` then lets the row be found before any block is unpacked. Without a constant, the first term has
//   it found after, and neither lets SQLite go through a whole stretch.
// - `status` is a column of `outcomes`, so that asking for the open ones makes `!= 'open'` false at once.
// - GROUP BY has a join copy `conversations` and index it, where it would else read it again for each row.
#include "store/format.hpp"

namespace tropism {

const char* const views = R"sql(
CREATE VIEW messages(seq, time, conversation, protocol, sender, receiver, performative, content, state) AS
SELECT first_seq + json_extract(e.value, '$[0]'),
       json_extract(e.value, '$[1]'),
       m.conversation,
       (SELECT word FROM words WHERE id = json_extract(e.value, '$[3]')),
       json_extract(e.value, '$[5]'),
       json_extract(e.value, '$[6]'),
       (SELECT word FROM words WHERE id = json_extract(e.value, '$[4]')),
       json_extract(e.value, '$[7]'),
       json_extract(e.value, '$[8]')
FROM stretches AS s
JOIN blocks AS b ON b.first_event BETWEEN s.id * 32768 AND s.id * 32768 + 32767
JOIN block_events AS c ON c.first_event = +b.first_event
JOIN json_each(events) AS e
LEFT JOIN mentions AS m ON m.stretch = s.id + 0 * e.key AND m.stretch = s.id + 0 * length(m.conversation)
 AND m.parts >> (b.first_event >> 9 & 63) & 1
 AND m.conversation = json_extract(e.value, CASE WHEN json_extract(e.value, '$[2]') > 0 THEN '$[5]' ELSE '$[6]' END)
                        || ':' || abs(json_extract(e.value, '$[2]'))
WHERE e.value NOT LIKE '["%';

CREATE VIEW events(seq, time, kind, agent, conversation, sender, receiver, performative, content, state, text) AS
SELECT first_seq + json_extract(e.value, '$[1]'),
       json_extract(e.value, '$[2]'),
       json_extract(e.value, '$[0]'),
       nullif(json_extract(e.value, '$[3]'), ''),
       nullif(json_extract(e.value, '$[4]'), ''),
       nullif(json_extract(e.value, '$[5]'), ''),
       nullif(json_extract(e.value, '$[6]'), ''),
       nullif(json_extract(e.value, '$[7]'), ''),
       nullif(json_extract(e.value, '$[8]'), ''),
       nullif(json_extract(e.value, '$[9]'), ''),
       nullif(json_extract(e.value, '$[10]'), '')
FROM blocks CROSS JOIN block_events USING (first_event) CROSS JOIN json_each(events) AS e
WHERE others > 0 AND e.value LIKE '["%';

CREATE VIEW conversations(conversation, agent, local_id, peer, role, protocol, state, status) AS
SELECT m.conversation,
       json_extract(e.value, '$[4]'),
       json_extract(e.value, '$[1]'),
       json_extract(e.value, '$[5]'),
       CASE WHEN json_extract(e.value, '$[0]') > 0 THEN 'initiator' ELSE 'participant' END,
       (SELECT word FROM words WHERE id = json_extract(e.value, '$[2]')),
       json_extract(e.value, '$[6]'),
       o.status
FROM stretches AS s
JOIN ended_sides AS b ON b.id BETWEEN s.id * 32768 AND s.id * 32768 + 32767
JOIN json_each(sides) AS e
LEFT JOIN mentions AS m ON m.stretch = s.id + 0 * e.key AND m.stretch = s.id + 0 * length(m.conversation)
 AND m.parts >> (b.id >> 9 & 63) & 1
 AND m.conversation = json_extract(e.value, CASE WHEN json_extract(e.value, '$[0]') > 0 THEN '$[4]' ELSE '$[5]' END)
                        || ':' || abs(json_extract(e.value, '$[0]'))
JOIN outcomes AS o ON o.id = json_extract(e.value, '$[3]') AND o.status != 'open'
UNION ALL
SELECT conversation,
       json_extract(side, '$[4]'),
       json_extract(side, '$[1]'),
       json_extract(side, '$[5]'),
       CASE WHEN json_extract(side, '$[0]') > 0 THEN 'initiator' ELSE 'participant' END,
       (SELECT word FROM words WHERE id = json_extract(side, '$[2]')),
       json_extract(side, '$[6]'),
       CAST('open' AS TEXT)
FROM open_sides GROUP BY agent_number, local_id, thread, conversation;
)sql";

}  // namespace tropism
