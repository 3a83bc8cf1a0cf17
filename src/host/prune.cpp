#include "host/prune.hpp"

#include <fmt/core.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <charconv>

#include "host/rerun.hpp"
#include "store/journal.hpp"

namespace tropism {
namespace {

/// Whether the run has come to the part that must be kept whole.
bool is_past(const Archive& archive, Cutoff cutoff, std::uint64_t messages, std::int64_t time) {
  return cutoff.seq ? messages >= *cutoff.seq : time >= archive.progress().time - cutoff.age;
}

Progress start_before(Archive& archive, Cutoff cutoff) {
  Progress start = starting_point(archive, std::nullopt);
  for (const Progress& snapshot : archive.snapshots()) {
    if (!is_past(archive, cutoff, snapshot.messages, snapshot.time)) start = snapshot;
  }
  return start;
}

std::uint64_t last_round_before(Archive& archive, Cutoff cutoff) {
  Rerun rerun(archive, start_before(archive, cutoff));
  const World& world = rerun.system().world();
  while (rerun.round()) {
    if (is_past(archive, cutoff, world.recorder.tally.messages(), world.clock.now)) return world.round - 1;
  }
  return world.round;
}

/// The conversations that had begun by some moment, and that nobody had any more to do with.
class Bygones {
 public:
  explicit Bygones(const World& world) {
    const auto keep = [&](const Conversation& conversation) { current_.insert(conversation.key); };
    for (const auto& agent : world.agents) {
      if (agent->is_remote) remote_.insert(agent->label_hash);
      if (agent->conversation_count > 0) begun_[agent->label_hash] = agent->conversation_count;
      for (const Conversation* conversation : agent->live_conversations()) {
        if (conversation->unended > 0) keep(*conversation);
      }
      for (const Intention* intention : agent->intentions()) {
        if (intention->conversation) keep(*intention->conversation);
      }
      for (const Mail* mail = agent->mailbox.first(); mail != nullptr; mail = mail->next) {
        if (mail->initiator != nullptr) current_.insert(mail->conversation());
      }
    }
  }

  /// How many conversations an agent of another node had begun is not known here, so a side goes by its own number.
  [[nodiscard]] bool has(const Side& side) const {
    return has(side.conversation) &&
           (!remote_.contains(hash_text(side.peer)) || had_begun(hash_text(side.agent), side.local_id));
  }

  /// One that began on another node must be known to have reached this one by then.
  [[nodiscard]] bool has(std::string_view conversation) const {
    const std::size_t colon = conversation.rfind(':');
    if (colon == std::string_view::npos) return false;
    std::uint64_t number = 0;
    std::from_chars(conversation.begin() + colon + 1, conversation.end(), number);
    const std::uint64_t initiator = hash_text(conversation.substr(0, colon));
    return (remote_.contains(initiator) || had_begun(initiator, number)) &&
           !current_.contains(conversation_key(initiator, number));
  }

 private:
  [[nodiscard]] bool had_begun(std::uint64_t agent, std::uint64_t number) const {
    const auto count = begun_.find(agent);
    return count != begun_.end() && number <= count->second;
  }

  boost::unordered_flat_set<std::uint64_t> remote_;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> begun_;
  boost::unordered_flat_set<std::uint64_t> current_;
};

/// Reads the run as it was, while the journal's open transaction replaces it.
class Rewriter {
 public:
  Rewriter(Archive& archive, Journal& journal, const Bygones& bygones)
      : archive_(archive), journal_(journal), bygones_(bygones) {}

  Pruned rewrite(const Snapshot& horizon) {
    Database& database = journal_.database();
    const std::uint64_t events = horizon.at.events;
    Statement next_block(archive_.database(),
                         "SELECT coalesce(min(first_event), ?) FROM blocks WHERE first_event >= ?");
    next_block.with(archive_.progress().events, events).run();
    for (const char* sql :
         {"DELETE FROM blocks WHERE first_event < ?", "DELETE FROM block_filters WHERE first_event < ?",
          "DELETE FROM block_events WHERE first_event < ?"}) {
      Statement(database, sql).with(events).run();
    }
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
    const Batch batch = encoder.take();
    for (const Block& block : batch.blocks) journal_.add(block);
    for (const std::string& sides : batch.ended_sides) journal_.add_ended_sides(sides);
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
};

struct Cut {
  Snapshot horizon;
  Bygones bygones;
};

/// Nothing if the cutoff is no later than what has been pruned already.
std::optional<Cut> find_cut(Archive& archive, Cutoff cutoff) {
  const std::uint64_t round = last_round_before(archive, cutoff);
  Rerun rerun(archive, start_before(archive, cutoff));
  const World& world = rerun.system().world();
  while (world.round < round && rerun.round()) {
  }
  if (rerun.events() == 0 || round <= starting_point(archive, std::nullopt).round) return std::nullopt;
  const Progress at{Stage::running, world.round, world.clock.now, rerun.events(), world.recorder.tally.messages()};
  return Cut{{at, rerun.system().save()}, Bygones(world)};
}

Pruned drop_bygones(const std::filesystem::path& path, Journal& journal, const Cut& cut) {
  Archive archive(path);
  Transaction transaction(journal.database());
  const Pruned pruned = Rewriter(archive, journal, cut.bygones).rewrite(cut.horizon);
  if (pruned.conversations == 0) return {};
  Statement kept(journal.database(), "SELECT 1 FROM snapshots WHERE round = ?");
  if (!kept.with(cut.horizon.at.round).step())
    throw StoreError("the minds at that point are too large for one snapshot, so nothing was pruned");
  kept.run();
  transaction.commit();
  return pruned;
}

/// Whether an earlier prune was cut short before it gave the space back, or while its VACUUM was only in the log.
bool has_slack(Archive& archive, const std::filesystem::path& path) {
  Statement used(archive.database(),
                 "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, "
                 "pragma_page_size");
  return archive.horizon().events > 0 && used.step() && used.count(0) < std::filesystem::file_size(path);
}

}  // namespace

Pruned prune(const std::filesystem::path& path, Cutoff cutoff) {
  check_header(path);
  const RunLock lock(path);
  std::optional<Cut> cut;
  bool slack = false;
  {
    Archive archive(path);
    // It may be an age that has lost its unit, and would drop everything.
    if (const std::uint64_t messages = archive.progress().messages; cutoff.seq > messages + 1) {
      throw InputError(fmt::format("there is no message {0}, as the last is {1}; an age has a unit, as in {0}d",
                                   cutoff.seq.value_or(0), messages));
    }
    cut = find_cut(archive, cutoff);
    slack = has_slack(archive, path);
  }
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
