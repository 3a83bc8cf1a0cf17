#include "store/journal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "language/compile/program.hpp"
#include "store/format_3.hpp"

namespace tropism {
namespace {

/// SQLite takes no longer value. Without this snapshot, a resume only starts further back.
constexpr std::size_t largest_snapshot = 999'000'000;

/// A run with inputs makes many small commits, each of which writes some pages whole. Any other writes in bulk.
int page_bytes_for(const Program& program) { return program.takes_inputs() ? 8192 : 16384; }

Database open_for_writing(const std::filesystem::path& path, std::uint32_t log_bytes) {
  Database database(path, Database::Access::write, path.string());
  // EXTRA is FULL, and also syncs the removal of the rollback journal that a change of mode needs.
  // The size limit takes back the room that the log has grown to behind a slow reader.
  database.execute(
      fmt::format("PRAGMA synchronous = EXTRA; PRAGMA wal_autocheckpoint = {}; PRAGMA journal_size_limit = {}",
                  log_bytes / database.integer("PRAGMA page_size"), 2 * log_bytes)
          .c_str());
  database.use_write_ahead_log();
  if (format_of(database, path) == oldest_format) migrate_format_3(database);
  prepare_mark(database);
  return database;
}

}  // namespace

RunLock Journal::create(Destination& destination, const Program& program, Layout layout, const NodeState* node) {
  return create_run_file(destination, [&](const std::filesystem::path& temporary) {
    // The file is synced as a whole before it gets its name, so it needs no journal yet.
    Database database(temporary, Database::Access::write,
                      destination.path.empty() ? "a new run" : destination.path.string());
    database.execute(fmt::format("PRAGMA page_size = {}; PRAGMA journal_mode = MEMORY; BEGIN; "
                                 "PRAGMA application_id = {}; PRAGMA user_version = {};",
                                 page_bytes_for(program), application_id, format_version)
                         .c_str());
    database.execute(schema);
    database.execute(views);
    write_program(database, {whole_text_of(program), words_of(program), layout});
    Statement(database, "INSERT INTO progress VALUES (0, 0, 0, 0, 0, ?, 0, 0)").with(Progress{}.checksum()).run();
    if (program.takes_inputs()) {
      database.execute(outside_schema);
      start_clock(database);
    }
    if (node != nullptr) {
      database.execute(node_schema);
      NodeTables(database).write({*node, {}});
    }
    seal_anew(database);
    database.execute("COMMIT");
    prepare_mark(database);
  });
}

std::int64_t Journal::wall_clock() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

void Journal::start_clock(Database& database) {
  Statement(database, "INSERT INTO clock VALUES (?)").with(wall_clock()).run();
}

std::optional<std::int64_t> Journal::clock_start(Database& database) {
  std::optional<std::int64_t> epoch;
  for (Statement row(database, "SELECT epoch FROM clock"); row.step();) epoch = row.integer(0);
  return epoch;
}

Journal::Journal(const std::filesystem::path& path, std::uint32_t log_bytes)
    : database_(open_for_writing(path, log_bytes)),
      sealer_(database_),
      mentions_(database_),
      add_block_(database_, "INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?)"),
      add_filter_(database_, "INSERT INTO block_filters VALUES (?, ?)"),
      add_events_(database_, "INSERT INTO block_events VALUES (?, ?)"),
      next_sides_(database_, "SELECT max(id) + 1 FROM ended_sides"),
      add_ended_(database_, "INSERT INTO ended_sides VALUES (?, ?, ?)"),
      add_open_(database_, "INSERT OR REPLACE INTO open_sides VALUES (?, ?, ?, ?, ?)"),
      remove_open_(database_, "DELETE FROM open_sides WHERE agent_number = ? AND local_id = ? AND thread = ?"),
      add_snapshot_(database_, "INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?)"),
      set_progress_(database_,
                    "UPDATE progress SET stage = ?, round = ?, time = ?, events = ?, messages = ?, checksum = ?") {}

// A run at rest is one file, which can be copied, and read in a read-only folder. While another program has it open
// the log must stay, but the checkpoint can still bring the file itself up to date.
Journal::~Journal() try {
  database_.attempt("PRAGMA wal_checkpoint");
  if (!database_.attempt("PRAGMA journal_mode = DELETE")) sealer_.mark(true);
} catch (const StoreError&) {
  return;  // The next reader will only leave the log where it is.
}

void Journal::add_blocks(std::span<Batch> batches) {
  Mentions mentions;
  for (Batch& batch : batches) {
    for (const Block& block : batch.blocks) {
      add_block_
          .with(block.first_event, block.first_seq, block.last_seq, block.last_time, block.checksum(block.events),
                block.others)
          .run();
      add_filter_.with(block.first_event, Blob{block.filter}).run();
      add_events_.with(block.first_event, block.events).run();
    }
    for (SideBlock& block : batch.ended_sides) {
      next_sides_.with().run();
      const std::uint64_t position = std::max(block.position, next_sides_.count(0));
      next_sides_.reset();
      add_ended_.with(position, hash_text(block.sides), block.sides).run();
      if (std::exchange(block.position, position) / positions_a_part != position / positions_a_part)
        batch.mentions.reset();
    }
    mentions.merge(std::move(batch.gather_mentions()));
  }
  mentions_.write(mentions);
}

void Journal::add(const Snapshot& snapshot) {
  if (snapshot.state.size() > largest_snapshot) return;
  const Progress& at = snapshot.at;
  add_snapshot_
      .with(at.round, at.time, at.events, at.messages, mix(at.checksum(), hash_text(snapshot.state)), snapshot.format,
            Blob{snapshot.state})
      .run();
}

void Journal::add_outside(const Batch& batch) {
  for (const InputRow& row : batch.inputs) {
    if (!add_inputs_) add_inputs_.emplace(database_, "INSERT INTO inputs VALUES (?, ?, ?, ?, ?)");
    add_inputs_->with(row.round, row.time, row.settled, row.checksum(), row.inputs).run();
  }
  if (batch.node) {
    if (!node_) node_.emplace(database_);
    for (const InputRow& row : batch.inputs) node_->add_taken(row.round, row.events, row.parcels);
    node_->write(*batch.node);
  }
  if (batch.party_rows) add(*batch.party_rows);
}

void Journal::add(const PartyRows& rows) {
  if (!correspondence_) correspondence_.emplace(database_);
  correspondence_->add(rows);
}

void Journal::write_open_sides(std::span<const Batch> batches) {
  // In the table's order, and only the last word on each side.
  std::vector<const OpenSide*> changes;
  for (const Batch& batch : batches) {
    for (const OpenSide& side : batch.open_sides) changes.push_back(&side);
  }
  const auto key = [](const OpenSide* side) { return std::tuple(side->agent_number, side->local_id, side->thread); };
  std::ranges::stable_sort(changes, {}, key);
  for (std::size_t index = 0; index < changes.size(); ++index) {
    const OpenSide& side = *changes[index];
    if (index + 1 < changes.size() && key(&side) == key(changes[index + 1])) continue;
    if (side.side.empty()) {
      remove_open_.with(side.agent_number, side.local_id, side.thread).run();
    } else {
      add_open_.with(side.agent_number, side.local_id, side.thread, side.conversation, side.side).run();
    }
  }
}

void Journal::commit(std::span<Batch> batches) {
  sealer_.commit([&] {
    add_blocks(batches);
    for (const Batch& batch : batches) {
      add_outside(batch);
      if (batch.snapshot) add(*batch.snapshot);
    }
    write_open_sides(batches);
    const Progress& at = batches.back().progress;
    set_progress_.with(static_cast<int>(at.stage), at.round, at.time, at.events, at.messages, at.checksum()).run();
    return true;
  });
}

void Journal::commit(const PartyRows& rows) {
  sealer_.commit([&] {
    add(rows);
    return true;
  });
}

}  // namespace tropism
