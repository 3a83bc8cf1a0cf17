// Events and sides become JSON arrays, a few hundred to a row. A row for each would be ten times slower.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/key_map.hpp"
#include "record/event.hpp"
#include "store/correspondence.hpp"
#include "store/format.hpp"
#include "store/mentions.hpp"
#include "store/node_state.hpp"

namespace tropism {

struct Block {
  std::uint64_t first_event = 0;
  /// The seq of its first and last events.
  std::uint64_t first_seq = 0;
  std::uint64_t last_seq = 0;
  std::int64_t last_time = 0;
  std::string filter;
  std::string events;
  /// The conversations of its messages, and how many of its events are no messages.
  ConversationNames conversations;
  std::uint64_t others = 0;

  [[nodiscard]] std::uint64_t checksum(std::string_view its_events) const;
};

/// A Bloom filter on a block's conversations, so that finding one conversation reads few blocks.
bool may_hold(std::string_view filter, std::string_view conversation);

struct SideBlock {
  /// How many events there had been when it was begun.
  std::uint64_t position = 0;
  std::string sides;
  ConversationNames conversations;
};

struct OpenSide {
  std::uint32_t agent_number;
  std::uint64_t local_id;
  std::uint32_t thread;
  /// These are empty if it is no longer open.
  std::string conversation;
  std::string side;
};

/// Whole rounds, to be committed together.
struct Batch {
  std::vector<Block> blocks;
  std::vector<SideBlock> ended_sides;
  std::vector<OpenSide> open_sides;
  std::vector<InputRow> inputs;
  /// May be null.
  std::shared_ptr<const PartyRows> party_rows;
  std::optional<NodeChange> node;
  std::optional<Snapshot> snapshot;
  Progress progress;
  /// Of its blocks, once they have been gathered.
  std::optional<Mentions> mentions;

  Mentions& gather_mentions();
};

class Encoder {
 public:
  /// `events` have gone before.
  Encoder(Words words, std::uint64_t events);

  void add(const Event& event);
  void add(const Side& side);

  [[nodiscard]] std::uint64_t events() const { return events_; }
  /// Added since the last `take`.
  [[nodiscard]] std::size_t bytes() const { return ended_bytes_ + block_.events.size() + sides_.sides.size(); }
  Batch take();

 private:
  [[nodiscard]] std::uint32_t position_of(std::string_view word) const;
  void append_event(const Event& event);
  void append_side(std::string& text, const Side& side) const;
  void end_block();
  void end_sides();

  Words words_;
  KeyMap<std::uint32_t> positions_;
  std::uint64_t events_;
  Batch batch_;
  Block block_;
  std::vector<std::uint64_t> conversations_;
  SideBlock sides_;
  std::string side_;
  std::size_t ended_bytes_ = 0;
};

}  // namespace tropism
