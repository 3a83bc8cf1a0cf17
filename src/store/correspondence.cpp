#include "store/correspondence.hpp"

namespace tropism {
namespace {

std::vector<Letter> letters_of(Statement& rows, std::size_t most_bytes = SIZE_MAX) {
  std::vector<Letter> letters;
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

void Correspondence::add(const Postbag& bag) {
  for (const auto& [party, number, seq, kind, conversation, line] : bag.letters)
    add_letter_.with(party, number, seq, static_cast<int>(kind), conversation, line).run();
  for (const auto& [party, id, seq, conversation] : bag.ids) add_id_.with(party, id, seq, conversation).run();
  for (const auto& [party, number] : bag.acknowledgements) acknowledge_.with(party, number).run();
}

void Correspondence::drop_up_to(std::uint32_t party, std::uint64_t number) {
  Statement(
      database_,
      "DELETE FROM used_ids WHERE party = ?1 AND seq < (SELECT seq FROM letters WHERE party = ?1 AND number = ?2)")
      .with(party, number)
      .run();
  Statement(database_, "DELETE FROM letters WHERE party = ? AND number <= ?").with(party, number).run();
}

std::vector<Letter> Correspondence::after(std::uint32_t party, std::uint64_t number, std::size_t most) {
  return letters_of(after_.with(party, number, most), std::size_t{4} << 20U);
}

std::vector<Letter> Correspondence::of_conversation(std::uint32_t party, std::string_view conversation,
                                                    std::size_t most, std::uint64_t before) {
  return letters_of(of_conversation_.with(party, conversation, before, most));
}

std::vector<Letter> Correspondence::last(std::uint32_t party, std::size_t most, bool only_own) {
  Statement rows(database_, "SELECT * FROM letters WHERE party = ? AND kind >= ? ORDER BY number DESC LIMIT ?");
  return letters_of(rows.with(party, static_cast<int>(only_own ? Letter::Kind::own : Letter::Kind::other), most));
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

}  // namespace tropism
