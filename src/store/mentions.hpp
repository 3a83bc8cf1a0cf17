// The index by which the SQL views find a conversation.
//
// Positions in the run are cut into *stretches*, and each of those into 64 parts. A conversation has a row for each
// stretch that it occurs in, with a bit for each part in which a block that holds it begins. So the index grows only
// at its end, however many agents there are, and a lookup is one seek for each stretch.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/key_map.hpp"
#include "store/format.hpp"
#include "store/sqlite.hpp"

namespace tropism {

/// The views have these numbers too.
constexpr std::uint64_t positions_a_part = 512;
constexpr std::uint64_t positions_a_stretch = 64 * positions_a_part;

/// The rows of the index for some blocks. Their text must outlast it.
class Mentions {
 public:
  /// The block at this position holds these conversations.
  void add(std::uint64_t position, const ConversationNames& conversations);
  /// After the last `add`.
  void sort();
  /// Both are sorted.
  void merge(Mentions later);

 private:
  friend class MentionWriter;

  struct Mention {
    /// The name's first 16 bytes, as numbers that sort as it does.
    std::uint64_t high;
    std::uint64_t low;
    std::string_view conversation;
    std::uint64_t hash;
    std::uint64_t parts;

    bool operator<(const Mention& other) const {
      if (high != other.high) return high < other.high;
      return low != other.low ? low < other.low : conversation < other.conversation;
    }
  };
  struct Stretch {
    std::vector<Mention> mentions;
    KeyMap<std::uint32_t> places;
  };

  std::map<std::uint64_t, Stretch> stretches_;
};

class MentionWriter {
 public:
  explicit MentionWriter(Database& database);

  void write(const Mentions& sorted);

 private:
  void add_new(std::uint64_t stretch, std::span<const Mentions::Mention> mentions);

  Database& database_;
  Statement add_stretch_;
  Statement add_one_;
  Statement add_many_;
};

/// Builds the index again from the blocks.
void index_anew(Database& database, const Words& words);

}  // namespace tropism
