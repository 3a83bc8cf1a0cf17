#include "store/correspondence.hpp"

namespace tropism {
namespace {

std::vector<LetterRow> letter_rows(Statement& rows, std::size_t most_bytes = SIZE_MAX) {
  std::vector<LetterRow> letters;
  for (std::size_t bytes = 0; bytes < most_bytes && rows.step(); bytes += letters.back().line.size()) {
    letters.push_back({static_cast<std::uint32_t>(rows.integer(0)), rows.count(1), rows.count(2),
                       static_cast<Letter::Kind>(rows.integer(3)), std::string(rows.bytes(4)),
                       std::string(rows.bytes(5))});
  }
  rows.reset();
  return letters;
}

std::uint64_t number_of(Statement& row) {
  const std::uint64_t number = row.step() ? row.count(0) : 0;
  row.reset();
  return number;
}

}  // namespace

Correspondence::Correspondence(Database& database)
    : database_(database),
      add_letter_(database, "INSERT INTO letters VALUES (?, ?, ?, ?, ?, ?)"),
      add_id_(database, "INSERT OR REPLACE INTO used_ids VALUES (?, ?, ?, ?)"),
      acknowledge_(database, "INSERT OR REPLACE INTO acknowledgements VALUES (?, ?)"),
      after_(database, "SELECT * FROM letters WHERE party = ? AND number > ? ORDER BY number LIMIT ?"),
      of_conversation_(database,
                       "SELECT * FROM letters INDEXED BY letters_by_conversation WHERE party = ? AND conversation = ? "
                       "AND number < ? ORDER BY number DESC LIMIT ?"),
      number_at_(database,
                 "SELECT number FROM letters INDEXED BY letters_by_seq WHERE party = ? AND seq <= ? AND kind > 0 "
                 "ORDER BY seq DESC LIMIT 1"),
      find_id_(database, "SELECT seq, conversation FROM used_ids WHERE party = ? AND id = ?") {}

void Correspondence::add(const PartyRows& rows) {
  for (const auto& [party, number, seq, kind, conversation, line] : rows.letters) {
    const auto code = static_cast<std::uint64_t>(kind);
    database_.add_unwatched("letters", row_hash({party, number, seq, code, hash_text(conversation), hash_text(line)}),
                            add_letter_.with(party, number, seq, code, conversation, line));
  }
  for (const auto& [party, id, seq, conversation] : rows.ids) add_id_.with(party, id, seq, conversation).run();
  for (const auto& [party, number] : rows.acknowledgements) acknowledge_.with(party, number).run();
  if (rows.spent.empty() && rows.kept.empty()) return;
  Statement drop(database_, "DELETE FROM kept_lines WHERE party = ? AND typed = ? AND number <= ?");
  for (const KeptLine& each : rows.spent) drop.with(each.party, each.is_typed, each.number).run();
  Statement keep(database_, "INSERT INTO kept_lines(party, typed, line) VALUES (?, ?, ?)");
  for (const KeptLine& each : rows.kept) keep.with(each.party, each.is_typed, Blob{each.line}).run();
}

void Correspondence::drop_up_to(std::uint32_t party, std::uint64_t number) {
  Statement(
      database_,
      "DELETE FROM used_ids WHERE party = ?1 AND seq < (SELECT seq FROM letters WHERE party = ?1 AND number = ?2)")
      .with(party, number)
      .run();
  Statement(database_, "DELETE FROM letters WHERE party = ? AND number <= ?").with(party, number).run();
}

std::vector<Letter> Correspondence::letters_of(Statement& rows) const {
  std::vector<Letter> letters;
  for (LetterRow& row : letter_rows(rows)) {
    try {
      letters.emplace_back(std::move(row));
    } catch (const std::exception&) {
      database_.damaged("a letter to an outside party cannot be read");
    }
  }
  return letters;
}

std::vector<LetterRow> Correspondence::after(std::uint32_t party, std::uint64_t number, std::size_t most) {
  return letter_rows(after_.with(party, number, most), std::size_t{4} << 20U);
}

std::vector<Letter> Correspondence::of_conversation(std::uint32_t party, std::string_view conversation,
                                                    std::size_t most, std::uint64_t before) {
  return letters_of(of_conversation_.with(party, conversation, before, most));
}

std::vector<Letter> Correspondence::moves(std::uint32_t party, std::string_view conversation, std::size_t most,
                                          std::uint64_t before) {
  Statement rows(database_, R"sql(
SELECT * FROM letters INDEXED BY letters_by_conversation WHERE party = ? AND conversation = ? AND number < ?
AND (kind > 0 OR json_extract(line, '$.state') IS NOT NULL) ORDER BY number DESC LIMIT ?)sql");
  return letters_of(rows.with(party, conversation, before, most));
}

std::vector<Letter> Correspondence::last(std::uint32_t party, std::size_t most, bool only_own) {
  Statement rows(database_, "SELECT * FROM letters WHERE party = ? AND kind >= ? ORDER BY number DESC LIMIT ?");
  return letters_of(rows.with(party, static_cast<int>(only_own ? Letter::Kind::own : Letter::Kind::other), most));
}

std::uint64_t Correspondence::answered_by(const LetterRow& own, std::size_t most) {
  std::uint64_t first = 0;
  for (Statement& row = of_conversation_.with(own.party, own.conversation, own.number, most); row.step();) {
    const auto kind = static_cast<Letter::Kind>(row.integer(3));
    if (kind == Letter::Kind::own) break;
    if (kind == Letter::Kind::incoming) first = row.count(1);
  }
  of_conversation_.reset();
  return first;
}

std::uint64_t Correspondence::number_at(std::uint32_t party, std::uint64_t seq) {
  return number_of(number_at_.with(party, seq));
}

std::optional<UsedId> Correspondence::find_id(std::uint32_t party, std::string_view id) {
  std::optional<UsedId> found;
  if (find_id_.with(party, id).step())
    found = {party, std::string(id), find_id_.count(0), std::string(find_id_.bytes(1))};
  find_id_.reset();
  return found;
}

std::uint64_t Correspondence::acknowledged(std::uint32_t party) {
  Statement row(database_, "SELECT number FROM acknowledgements WHERE party = ?");
  return number_of(row.with(party));
}

std::vector<Letter> Correspondence::interruptions(std::uint32_t party, std::uint64_t number) {
  Statement rows(database_, R"sql(
SELECT * FROM letters WHERE party = ? AND number > ? AND kind = 0
AND json_extract(line, '$.event') IN ('broken', 'timeout') AND json_extract(line, '$.status') IS NOT 'open')sql");
  return letters_of(rows.with(party, number));
}

std::vector<Letter> Correspondence::seemingly_open(std::uint32_t party) {
  if (database_.integer("SELECT min(format) FROM programs") > oldest_format) return {};
  Statement rows(database_, R"sql(
SELECT * FROM (SELECT party, max(number), seq, kind, conversation, line FROM letters
               WHERE party = ? AND json_extract(line, '$.state') IS NOT NULL
               GROUP BY conversation, json_extract(line, CASE kind WHEN 0 THEN '$.peer' WHEN 1 THEN '$.sender'
                                                                   ELSE '$.receiver' END))
WHERE json_extract(line, '$.status') = 'open' ORDER BY 2)sql");
  return letters_of(rows.with(party));
}

std::vector<KeptLine> Correspondence::kept() {
  std::vector<KeptLine> lines;
  for (Statement row(database_, "SELECT party, typed, line, number FROM kept_lines ORDER BY number"); row.step();)
    lines.push_back(
        {static_cast<std::uint32_t>(row.integer(0)), row.integer(1) != 0, std::string(row.bytes(2)), row.count(3)});
  return lines;
}

}  // namespace tropism
