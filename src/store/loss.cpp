#include "store/loss.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "store/journal.hpp"

namespace tropism {
namespace {

void drop_damaged_sides(Database& database) {
  std::vector<std::int64_t> damaged;
  for (Statement row(database, "SELECT id, checksum, sides FROM ended_sides"); row.step();) {
    if (row.count(1) != hash_text(row.bytes(2))) damaged.push_back(row.integer(0));
  }
  for (const std::int64_t id : damaged) Statement(database, "DELETE FROM ended_sides WHERE id = ?").with(id).run();
}

}  // namespace

std::string accept_loss(const std::filesystem::path& path) {
  Journal journal(path);
  Database& database = journal.database();
  const std::int64_t messages = database.integer("SELECT messages FROM progress");
  std::vector<std::string> losses;
  if (read_mark(database).value_or(Mark{}).commits > sealed_commits(database)) {
    losses.push_back(fmt::format("all after message {}", messages));
  }
  for (const std::string_view table : sealed_tables) {
    if (!is_whole(database, table)) losses.push_back(fmt::format("rows of `{}`", table));
  }
  if (losses.empty()) return {};

  Transaction transaction(database);
  // A resume finds them again in the minds.
  if (!is_whole(database, "open_sides")) database.execute("DELETE FROM open_sides");
  drop_damaged_sides(database);
  database.execute("DELETE FROM outcomes");
  database.execute(schema);
  const std::string what = fmt::format("{}", fmt::join(losses, ", "));
  Statement(database, "INSERT INTO losses(what) VALUES (?)")
      .with(fmt::format("at message {}, {}", messages, what))
      .run();
  index_anew(database, read_program(database).words);
  seal_anew(database);
  transaction.commit();
  // Any commit moves the mark.
  journal.rewrite([] { return true; });
  return fmt::format("{} goes on without what it had lost: {}.\n", path.string(), what);
}

}  // namespace tropism
