#include "store/archive.hpp"

#include <fmt/core.h>

#include <limits>

#include "store/ended_sides.hpp"
#include "store/run_file.hpp"

namespace tropism {
namespace {

Database open_for_reading(const std::filesystem::path& path) {
  check_header(path);
  return {path, Database::Access::read, path.string()};
}

std::uint64_t within_sqlite(std::uint64_t count) {
  return std::min<std::uint64_t>(count, std::numeric_limits<std::int64_t>::max());
}

}  // namespace

Archive::Archive(const std::filesystem::path& path) : path_(path), database_(open_for_reading(path)) {
  database_.execute("BEGIN");
  Statement version(database_, "PRAGMA user_version");
  version.run();
  if (version.integer(0) > format_version) {
    throw InputError(fmt::format("{} is in format {}, from a newer version of Tropism; this one reads up to format {}",
                                 path.string(), version.integer(0), format_version));
  }
  read_program();
  Statement table(database_, "SELECT 1 FROM sqlite_master WHERE name = ?");
  takes_inputs_ = table.with("inputs").step();
  is_node_ = table.with("node").step();
  Statement row(database_,
                "SELECT stage, round, time, events, messages, checksum, pruned_events, pruned_messages FROM progress");
  if (!row.step()) database_.damaged("it does not say how far the run has come");
  progress_ = {static_cast<Stage>(row.integer(0)), row.count(1), row.integer(2), row.count(3), row.count(4)};
  horizon_ = {row.count(6), row.count(7)};
  if (progress_.checksum() != row.count(5)) database_.damaged("its record of progress fails its checksum");
}

void Archive::read_program() {
  for (Statement row(database_, "SELECT name, text, shipped FROM sources ORDER BY id"); row.step();) {
    text_.files.push_back({std::string(row.bytes(0)), std::string(row.bytes(1)), row.integer(2) != 0});
  }
  for (Statement row(database_, "SELECT id FROM sources ORDER BY position"); row.step();)
    text_.order.push_back(static_cast<std::uint32_t>(row.integer(0)));
  for (Statement row(database_, "SELECT setting FROM settings ORDER BY id"); row.step();)
    text_.settings.emplace_back(row.bytes(0));
  for (Statement row(database_, "SELECT word FROM words ORDER BY id"); row.step();) words_.emplace_back(row.bytes(0));
  Statement row(database_, "SELECT checksum, name_width, performative_width FROM program");
  if (!row.step() || row.count(0) != checksum_of(text_, words_)) database_.damaged("its program fails its checksum");
  layout_ = {static_cast<std::uint8_t>(row.integer(1)), static_cast<std::uint8_t>(row.integer(2))};
}

std::vector<Progress> Archive::snapshots() {
  std::vector<Progress> all;
  for (Statement row(database_, "SELECT round, time, events, messages FROM snapshots ORDER BY round"); row.step();) {
    all.push_back({Stage::running, row.count(0), row.integer(1), row.count(2), row.count(3)});
  }
  if (horizon_.events > 0 &&
      (all.empty() || all.front().events != horizon_.events || all.front().messages != horizon_.messages))
    database_.damaged("it was pruned, but has no snapshot to start from");
  return all;
}

std::uint64_t Archive::last_snapshot_bytes() {
  Statement last(database_, "SELECT length(state) FROM snapshots ORDER BY round DESC LIMIT 1");
  return last.step() ? last.count(0) : 0;
}

Snapshot Archive::snapshot_at(std::uint64_t round) {
  Statement row(database_, "SELECT time, events, messages, checksum, state FROM snapshots WHERE round = ?");
  if (row.with(round).step()) {
    Snapshot snapshot{{Stage::running, round, row.integer(0), row.count(1), row.count(2)}, std::string(row.bytes(4))};
    if (row.count(3) == mix(snapshot.at.checksum(), hash_text(snapshot.state))) return snapshot;
  }
  database_.damaged(fmt::format("the snapshot of round {} fails its checksum", round));
}

void Archive::for_each_side(bool only_open, const std::function<void(const Side&)>& visit) {
  if (!only_open) {
    EndedSideCursor ended(*this);
    while (const Side* side = ended.next()) visit(*side);
  }
  Decoder decoder(words_);
  for (Statement row(database_, "SELECT side FROM open_sides ORDER BY agent_number, local_id, thread"); row.step();) {
    visit(decoding([&]() -> const Side& {
      decoder.open(row.bytes(0));
      return decoder.only_side();
    }));
  }
}

EventCursor::EventCursor(Archive& archive, EventRange range)
    : archive_(archive),
      range_(std::move(range)),
      blocks_(archive.database(),
              "SELECT first_event, first_seq, last_seq, checksum FROM blocks WHERE last_seq >= ? AND last_time >= ? "
              "AND first_event >= "
              "(SELECT coalesce(max(first_event), 0) FROM blocks WHERE first_event <= ?) ORDER BY first_event"),
      filter_(archive.database(), "SELECT filter FROM block_filters WHERE first_event = ?"),
      events_(archive.database(), "SELECT events FROM block_events WHERE first_event = ?"),
      decoder_(archive.words()) {
  blocks_.with(within_sqlite(range_.from_seq), range_.from_time, range_.from_event);
  if (range_.from_event == 0 && range_.from_seq == 0 && range_.from_time == 0) expected_ = 0;
}

const Event* EventCursor::next() {
  while (index_ >= size_) {
    if (done_ || !next_block()) return nullptr;
  }
  return &archive_.decoding([&]() -> const Event& { return decoder_.event(index_++, block_.first_seq); });
}

bool EventCursor::next_block() {
  Database& database = archive_.database();
  const std::uint64_t whole_from = archive_.horizon().events;
  done_ = !blocks_.step();
  const std::uint64_t first = done_ ? archive_.progress().events : blocks_.count(0);
  if (expected_ && first > whole_from && first != std::max(*expected_, whole_from))
    database.damaged(fmt::format("the events after number {} are missing", *expected_));
  if (done_) return false;

  size_ = index_ = 0;
  expected_.reset();
  if (!range_.conversation.empty() && filter_.with(first).step() && !may_hold(filter_.bytes(0), range_.conversation))
    return true;
  block_.first_event = first;
  block_.first_seq = blocks_.count(1);
  block_.last_seq = blocks_.count(2);
  if (!events_.with(first).step() || block_.checksum(events_.bytes(0)) != blocks_.count(3)) {
    database.damaged(
        fmt::format("the block of messages {} to {} fails its checksum", block_.first_seq, block_.last_seq));
  }
  size_ = archive_.decoding([&] { return decoder_.open(events_.bytes(0)); });
  expected_ = first + size_;
  if (range_.from_event > first) index_ = first < whole_from ? size_ : range_.from_event - first;
  return true;
}

}  // namespace tropism
