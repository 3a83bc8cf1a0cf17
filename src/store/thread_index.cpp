#include "store/thread_index.hpp"

#include <algorithm>

#include "record/json_text.hpp"

namespace tropism {
namespace {

std::uint64_t position_of(std::uint64_t party, std::uint64_t letter) { return (party << 36U) + letter; }

Database make_tables() {
  Database database({}, Database::Access::memory, "the list of conversations");
  database.execute(R"sql(
PRAGMA temp_store = FILE;
CREATE TEMP TABLE threads(position INTEGER PRIMARY KEY, agent, conversation, peer, protocol, state, status, allowed,
                          deadline, seq, UNIQUE(agent, conversation, peer));
CREATE INDEX open_threads ON threads(position) WHERE status = 'open';
CREATE TEMP VIEW listed AS
SELECT position, status,
       json_object('conversation', conversation, 'agent', agent, 'peer', peer,
                   'role', iif(rtrim(conversation, '0123456789') = agent || ':', 'initiator', 'participant'),
                   'protocol', protocol, 'state', state, 'status', status, 'allowed', json('[' || allowed || ']'),
                   'deadline', deadline, 'seq', seq) AS line
FROM threads;
)sql");
  return database;
}

constexpr const char* add_letter = R"sql(
INSERT INTO threads VALUES (?, ?, ?, ?, nullif(?, ''), ?, ?, ?, iif(?, ?, NULL), nullif(?, 0))
ON CONFLICT(agent, conversation, peer) DO UPDATE
SET state = excluded.state, status = excluded.status, allowed = excluded.allowed, deadline = excluded.deadline,
    seq = coalesce(excluded.seq, seq)
)sql";

}  // namespace

ThreadIndex::ThreadIndex()
    : database_(make_tables()),
      add_(database_, add_letter),
      all_(database_, "SELECT position, line FROM listed WHERE position > ? AND position < ? ORDER BY 1 LIMIT ?"),
      open_(database_,
            "SELECT position, line FROM listed WHERE status = 'open' AND position > ? AND position < ? "
            "ORDER BY 1 LIMIT ?") {}

void ThreadIndex::add(const std::vector<LetterRow>& rows, std::string_view name) {
  Transaction transaction(database_);
  for (const LetterRow& row : rows) {
    const Letter letter(row);
    if (!letter.is_move()) continue;
    std::string allowed;
    for (const std::string& act : letter.allowed) (allowed += allowed.empty() ? "" : ",") += json_string(act);
    add_.with(position_of(letter.party, letter.number), name, letter.conversation, letter.peer(), letter.protocol,
              letter.state, name_of(letter.status.value_or(Status::failed)), allowed, letter.deadline.has_value(),
              letter.deadline.value_or(0), letter.message_seq)
        .run();
  }
  transaction.commit();
}

std::vector<ThreadIndex::Row> ThreadIndex::after(std::uint32_t party, std::uint64_t position, bool only_open,
                                                 std::size_t most) {
  std::vector<Row> found;
  Statement& rows = only_open ? open_ : all_;
  for (rows.with(std::max(position, position_of(party, 0)), position_of(party + 1ULL, 0), most); rows.step();)
    found.push_back({rows.count(0), std::string(rows.bytes(1))});
  return found;
}

}  // namespace tropism
