// How a loss is noticed. One row has a sum over the rows of each table, and counts the commits.
//
// To SQLite, a write-ahead log that is lost or cut short looks like an earlier crash. So once a commit is on disk, its
// number is also written past the log, into a row of the file itself. That is the *mark*. No commit touches that row,
// so no checkpoint overwrites it. A file whose mark is ahead of its seal has lost commits.
#pragma once

#include <array>
#include <optional>

#include "store/sqlite.hpp"

namespace tropism {

/// The tables that are summed. The program has a checksum of its own, and the rest can be done without.
constexpr auto sealed_tables = std::to_array<std::string_view>(
    {"progress", "blocks", "block_events", "ended_sides", "open_sides", "stretches", "mentions", "inputs", "letters",
     "used_ids", "acknowledgements", "kept_lines", "node", "channels", "outbox", "inbox", "outcomes", "losses"});

struct Mark {
  std::uint64_t commits = 0;
  /// The driver has stopped, and a reader kept it from removing the log.
  bool is_at_rest = false;
};

/// Nothing if the file has none of its own. Ask before a transaction begins, or a later commit may be taken for a lost
/// one.
std::optional<Mark> read_mark(Database& database);
/// Gives the mark its place in the file itself, if it has none.
void prepare_mark(Database& database);
std::uint64_t sealed_commits(Database& database);
/// Whether the table has just the rows that were committed. It reads them all.
bool is_whole(Database& database, std::string_view table);
/// Seals the tables as they are.
void seal_anew(Database& database);

/// Keeps the seal true to what is written through one connection.
class Sealer final : RowWatcher {
 public:
  explicit Sealer(Database& database);
  Sealer(const Sealer&) = delete;
  Sealer& operator=(const Sealer&) = delete;
  ~Sealer() { database_.watch(nullptr); }

  /// One transaction. It is rolled back if `write` returns false.
  template <class Write>
  void commit(Write write) {
    Transaction transaction(database_);
    load();
    if (!write()) return;
    save();
    transaction.commit();
    ++commits_;
    mark(false);
  }
  void mark(bool is_at_rest);

 private:
  std::uint64_t* sum_of(std::string_view table) noexcept override;
  void load();
  void save();

  Database& database_;
  Statement load_;
  Statement save_;
  std::uint64_t mark_offset_;
  std::uint64_t commits_ = 0;
  std::array<std::uint64_t, sealed_tables.size()> sums_{};
};

}  // namespace tropism
