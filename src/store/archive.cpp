#include "store/archive.hpp"

#include <fmt/core.h>

#include <limits>

#include "base/text.hpp"
#include "store/ended_sides.hpp"
#include "store/format_3.hpp"
#include "store/seal.hpp"

namespace tropism {
namespace {

std::uint64_t within_sqlite(std::uint64_t count) {
  return std::min<std::uint64_t>(count, std::numeric_limits<std::int64_t>::max());
}

}  // namespace

Archive::Archive(const std::filesystem::path& path, Loss loss)
    : guard_(path), database_(guard_.open()), loss_(loss), format_(format_of(database_, path)) {
  const Mark mark = read_mark(database_).value_or(Mark{});
  database_.execute("BEGIN");
  // A resume may have migrated it meanwhile.
  format_ = format_of(database_, path);
  if (format_ == oldest_format) disguise_format_3(database_);
  program_ = read_program(database_);
  takes_inputs_ = database_.has_table("inputs");
  if (takes_inputs_ && database_.integer("SELECT count(*) FROM clock") != 1)
    database_.damaged("it does not say when its clock began");
  is_node_ = database_.has_table("node");
  Statement row(database_,
                "SELECT stage, round, time, events, messages, checksum, pruned_events, pruned_messages FROM progress");
  if (!row.step()) database_.damaged("it does not say how far the run has come");
  progress_ = {static_cast<Stage>(row.integer(0)), row.count(1), row.integer(2), row.count(3), row.count(4)};
  horizon_ = {row.count(6), row.count(7)};
  if (progress_.checksum() != row.count(5)) database_.damaged("its record of progress fails its checksum");

  // Format 3 has no mark. But a run that has its log commits at once, so one that has not has lost that.
  if (format_ == oldest_format ? guard_.lacks_log() && progress_.stage == Stage::created
                               : mark.commits > sealed_commits(database_)) {
    lost(fmt::format("has lost its latest commits, because {}-wal {}; what is left ends at message {}", path.string(),
                     guard_.lacks_log() ? "is missing or empty" : "is cut short, damaged or out of date",
                     progress_.messages));
  }
  require_whole("progress");
}

Archive::~Archive() try {
  if (read_mark(database_).value_or(Mark{}).is_at_rest) guard_.note_at_rest();
} catch (const std::exception&) {
  return;  // The log stays, which does no harm.
}

void Archive::lost(std::string_view what) const {
  if (loss_ == Loss::overlook) return;
  throw StoreError(
      fmt::format("{} {}.\nRestore it from a backup, or try to go on without that: tropism resume {} --accept-loss",
                  path().string(), what, shell_word(path().string())));
}

void Archive::require_whole(std::string_view table) {
  if (format_ != oldest_format && !is_whole(database_, table))
    lost(fmt::format("is damaged or cut short: rows of `{}` are missing or changed", table));
}

void Archive::require_whole() {
  for (const std::string_view table : sealed_tables) require_whole(table);
}

void Archive::require_whole_sides(bool only_open) {
  require_whole("open_sides");
  if (!only_open) require_whole("ended_sides");
}

bool Archive::has_open_sides() {
  return database_.integer("SELECT 1 FROM open_sides") != 0 &&
         (loss_ == Loss::refuse || format_ == oldest_format || is_whole(database_, "open_sides"));
}

std::vector<std::string> Archive::accepted_losses() {
  std::vector<std::string> losses;
  if (format_ == oldest_format) return losses;
  require_whole("losses");
  for (Statement row(database_, "SELECT what FROM losses ORDER BY id"); row.step();) losses.emplace_back(row.bytes(0));
  return losses;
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
  Statement row(database_, "SELECT time, events, messages, checksum, state, format FROM snapshots WHERE round = ?");
  if (row.with(round).step()) {
    Snapshot snapshot{{Stage::running, round, row.integer(0), row.count(1), row.count(2)},
                      std::string(row.bytes(4)),
                      static_cast<int>(row.integer(5))};
    if (row.count(3) == mix(snapshot.at.checksum(), hash_text(snapshot.state))) return snapshot;
  }
  database_.damaged(fmt::format("the snapshot of round {} fails its checksum", round));
}

void Archive::for_each_side(bool only_open, const std::function<void(const Side&)>& visit) {
  if (!only_open) {
    EndedSideCursor ended(*this);
    while (const Side* side = ended.next()) visit(*side);
  }
  Decoder decoder(words());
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
