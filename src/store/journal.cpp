#include "store/journal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace tropism {
namespace {

/// SQLite takes no longer value. Without this snapshot, a resume only starts further back.
constexpr std::size_t largest_snapshot = 999'000'000;
constexpr std::size_t page_bytes = 8192;

void describe_program(Database& database, const Program& program, Layout layout) {
  const ProgramText& text = program.text;
  const Words words = words_of(program);
  Statement(database, "INSERT INTO program VALUES (?, ?, ?)")
      .with(checksum_of(text, words), layout.name, layout.performative)
      .run();
  Statement source(database, "INSERT INTO sources VALUES (?, ?, ?, ?, ?)");
  for (std::size_t position = 0; position < text.order.size(); ++position) {
    const SourceFile& file = text.files[text.order[position]];
    source.with(text.order[position], position, file.shipped, file.name, file.text).run();
  }
  Statement setting(database, "INSERT INTO settings(setting) VALUES (?)");
  for (const std::string& each : text.settings) setting.with(each).run();
  Statement word(database, "INSERT INTO words VALUES (?, ?)");
  for (std::size_t position = 0; position < words.size(); ++position) word.with(position, words[position]).run();
  Statement(database, "INSERT INTO progress(stage, round, time, events, messages, checksum) VALUES (0, 0, 0, 0, 0, ?)")
      .with(Progress{}.checksum())
      .run();
}

Database open_for_writing(const std::filesystem::path& path, std::uint32_t log_pages) {
  Database database(path, Database::Access::write, path.string());
  // EXTRA is FULL, and also syncs the removal of the rollback journal that a change of mode needs.
  // The size limit takes back the room that the log has grown to behind a slow reader.
  database.execute(
      fmt::format("PRAGMA synchronous = EXTRA; PRAGMA wal_autocheckpoint = {}; PRAGMA journal_size_limit = {}",
                  log_pages, 2 * page_bytes * log_pages)
          .c_str());
  database.use_write_ahead_log();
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
                                 page_bytes, application_id, format_version)
                         .c_str());
    database.execute(schema);
    describe_program(database, program, layout);
    if (program.takes_inputs()) {
      database.execute(outside_schema);
      start_clock(database);
    }
    if (node != nullptr) {
      database.execute(node_schema);
      NodeTables(database).write({*node, {}});
    }
    database.execute("COMMIT");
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

Journal::Journal(const std::filesystem::path& path, std::uint32_t log_pages)
    : database_(open_for_writing(path, log_pages)),
      add_block_(database_, "INSERT INTO blocks VALUES (?, ?, ?, ?, ?)"),
      add_filter_(database_, "INSERT INTO block_filters VALUES (?, ?)"),
      add_events_(database_, "INSERT INTO block_events VALUES (?, ?)"),
      add_ended_(database_, "INSERT INTO ended_sides(checksum, sides) VALUES (?, ?)"),
      add_open_(database_, "INSERT OR REPLACE INTO open_sides VALUES (?, ?, ?, ?)"),
      remove_open_(database_, "DELETE FROM open_sides WHERE agent_number = ? AND local_id = ? AND thread = ?"),
      add_snapshot_(database_, "INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?, ?, ?)"),
      set_progress_(database_,
                    "UPDATE progress SET stage = ?, round = ?, time = ?, events = ?, messages = ?, checksum = ?") {}

// A run at rest is one file, which can be copied, and read in a read-only folder. While another program has it open
// the log must stay, but the checkpoint can still bring the file itself up to date.
Journal::~Journal() {
  database_.attempt("PRAGMA wal_checkpoint");
  database_.attempt("PRAGMA journal_mode = DELETE");
}

void Journal::add(const Block& block) {
  add_block_.with(block.first_event, block.first_seq, block.last_seq, block.last_time, block.checksum(block.events))
      .run();
  add_filter_.with(block.first_event, Blob{block.filter}).run();
  add_events_.with(block.first_event, block.events).run();
}

void Journal::add_ended_sides(std::string_view sides) { add_ended_.with(hash_text(sides), sides).run(); }

void Journal::add(const Snapshot& snapshot) {
  if (snapshot.state.size() > largest_snapshot) return;
  const Progress& at = snapshot.at;
  add_snapshot_
      .with(at.round, at.time, at.events, at.messages, mix(at.checksum(), hash_text(snapshot.state)),
            Blob{snapshot.state})
      .run();
}

void Journal::add_outside(const Batch& batch) {
  for (const InputRow& row : batch.inputs) {
    if (!add_inputs_) {
      raise_version();
      add_inputs_.emplace(database_, "INSERT INTO inputs VALUES (?, ?, ?, ?, ?)");
    }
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
  if (!rows.kept.empty()) raise_version();
  if (!correspondence_) correspondence_.emplace(database_);
  correspondence_->add(rows);
}

/// The run may be of an earlier format, whose readers would pass over what is about to be written.
void Journal::raise_version() { database_.execute(fmt::format("PRAGMA user_version = {}", format_version).c_str()); }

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
      add_open_.with(side.agent_number, side.local_id, side.thread, side.side).run();
    }
  }
}

void Journal::commit(std::span<const Batch> batches) {
  Transaction transaction(database_);
  for (const Batch& batch : batches) {
    for (const Block& block : batch.blocks) add(block);
    for (const std::string& sides : batch.ended_sides) add_ended_sides(sides);
    add_outside(batch);
    if (batch.snapshot) add(*batch.snapshot);
  }
  write_open_sides(batches);
  const Progress& at = batches.back().progress;
  set_progress_.with(static_cast<int>(at.stage), at.round, at.time, at.events, at.messages, at.checksum()).run();
  transaction.commit();
}

}  // namespace tropism
