#include "store/cut.hpp"

#include <fmt/core.h>

#include "store/journal.hpp"

namespace tropism {
namespace {

/// Reads the run as it was, while the journal's open transaction replaces it.
class Rewriter {
 public:
  Rewriter(Archive& archive, Journal& journal, const Bygones& bygones)
      : archive_(archive), journal_(journal), bygones_(bygones) {}

  Pruned rewrite(const Snapshot& horizon) {
    Database& database = journal_.database();
    const std::uint64_t events = horizon.at.events;
    // The rest of the horizon's stretch is written again too, so that the index keeps no name that is dropped.
    const std::uint64_t stretches = (events / positions_a_stretch) + 1;
    Statement next_block(archive_.database(),
                         "SELECT coalesce(min(first_event), ?) FROM blocks WHERE first_event >= ?");
    next_block.with(archive_.progress().events, stretches * positions_a_stretch).run();
    for (const char* sql :
         {"DELETE FROM blocks WHERE first_event < ?", "DELETE FROM block_filters WHERE first_event < ?",
          "DELETE FROM block_events WHERE first_event < ?"}) {
      Statement(database, sql).with(next_block.count(0)).run();
    }
    for (const char* sql : {"DELETE FROM mentions WHERE stretch < ?", "DELETE FROM stretches WHERE id < ?"})
      Statement(database, sql).with(stretches).run();
    rewrite_events(events, next_block.count(0));
    database.execute("DELETE FROM ended_sides");
    rewrite_sides();
    Statement(database, "DELETE FROM snapshots WHERE round < ?").with(horizon.at.round).run();
    journal_.add(horizon);
    if (archive_.takes_inputs()) drop_correspondence(horizon.at);
    Statement(database, "UPDATE progress SET pruned_events = ?, pruned_messages = ?")
        .with(events, horizon.at.messages)
        .run();
    pruned_.horizon = {events, horizon.at.messages};
    return pruned_;
  }

 private:
  void flush(Encoder& encoder, std::size_t least_bytes) {
    if (encoder.bytes() < least_bytes) return;
    Batch batch = encoder.take();
    // No events come between them here, and too many would share a part of the index.
    for (SideBlock& block : batch.ended_sides) block.position = side_position_ += positions_a_part / 4;
    journal_.add_blocks({&batch, 1});
  }

  /// The block that the horizon falls in is split there.
  void rewrite_events(std::uint64_t horizon, std::uint64_t next_block) {
    Encoder before(archive_.words(), 0);
    Encoder after(archive_.words(), horizon);
    EventCursor cursor(archive_, {});
    for (const Event* event = cursor.next(); event != nullptr && cursor.position() < next_block;
         event = cursor.next()) {
      if (cursor.position() >= horizon) {
        after.add(*event);
      } else if (!bygones_.has(event->conversation)) {
        before.add(*event);
      } else if (event->kind == EventKind::sent) {
        ++pruned_.messages;
      }
      flush(before, flush_bytes);
    }
    flush(before, 0);
    flush(after, 0);
  }

  /// The used ids stay, so that a retry is harmless for good, and so does each party's last letter, for its number.
  void drop_correspondence(const Progress& horizon) {
    Statement(journal_.database(), "DELETE FROM inputs WHERE round <= ?").with(horizon.round).run();
    if (archive_.is_node())
      Statement(journal_.database(), "DELETE FROM inbox WHERE round <= ?").with(horizon.round).run();
    Statement drop(journal_.database(), "DELETE FROM letters WHERE party = ? AND number = ?");
    Statement old(archive_.database(),
                  "SELECT party, number, conversation FROM letters AS l WHERE seq <= ? AND "
                  "number < (SELECT max(number) FROM letters WHERE party = l.party)");
    for (old.with(horizon.messages); old.step();) {
      if (bygones_.has(old.bytes(2))) drop.with(old.integer(0), old.integer(1)).run();
    }
  }

  void rewrite_sides() {
    Encoder encoder(archive_.words(), 0);
    boost::unordered_flat_set<std::uint64_t> dropped;
    archive_.for_each_side(false, [&](const Side& side) {
      if (side.status == Status::open) return;
      if (bygones_.has(side)) {
        dropped.insert(hash_text(side.conversation));
      } else {
        encoder.add(side);
      }
      flush(encoder, flush_bytes);
    });
    flush(encoder, 0);
    pruned_.conversations = dropped.size();
  }

  static constexpr std::size_t flush_bytes = std::size_t{8} << 20U;

  Archive& archive_;
  Journal& journal_;
  const Bygones& bygones_;
  Pruned pruned_;
  std::uint64_t side_position_ = 0;
};

Pruned drop_bygones(const std::filesystem::path& path, Journal& journal, const Cut& cut) {
  Archive archive(path);
  Pruned pruned;
  journal.rewrite([&] {
    pruned = Rewriter(archive, journal, cut.bygones).rewrite(cut.horizon);
    if (pruned.conversations == 0) return false;
    if (!Statement(journal.database(), "SELECT 1 FROM snapshots WHERE round = ?").with(cut.horizon.at.round).step())
      throw StoreError("the minds at that point are too large for one snapshot, so nothing was pruned");
    return true;
  });
  return pruned.conversations == 0 ? Pruned{} : pruned;
}

}  // namespace

bool has_slack(Archive& archive) {
  Statement used(archive.database(),
                 "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, "
                 "pragma_page_size");
  return archive.horizon().events > 0 && used.step() && used.count(0) < std::filesystem::file_size(archive.path());
}

Pruned make_cut(const std::filesystem::path& path, const std::optional<Cut>& cut, bool slack) {
  if (!cut && !slack) return {};
  Journal journal(path);
  // Some builds of SQLite overwrite what they free, which here would write the whole file once more.
  journal.database().execute("PRAGMA secure_delete = OFF");
  const Pruned pruned = cut ? drop_bygones(path, journal, *cut) : Pruned{};
  if (pruned.conversations == 0 && !slack) return {};
  try {
    journal.database().execute("VACUUM");
  } catch (const StoreError& error) {
    throw StoreError(
        fmt::format("{}\nThe run is pruned, but the space is not given back yet; prune it again.", error.what()));
  }
  return pruned;
}

}  // namespace tropism
