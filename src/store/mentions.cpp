#include "store/mentions.hpp"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <utility>

#include "store/decoder.hpp"

namespace tropism {
namespace {

/// One statement adds so many. With OR FAIL, it keeps no journal of its own.
constexpr std::size_t many_rows = 32;

std::string insertion_of_many() {
  std::string sql = "INSERT OR FAIL INTO mentions VALUES (?1, ?, ?)";
  for (std::size_t row = 1; row < many_rows; ++row) sql += ", (?1, ?, ?)";
  return sql;
}

}  // namespace

void Mentions::add(std::uint64_t position, const ConversationNames& conversations) {
  Stretch& stretch = stretches_[position / positions_a_stretch];
  const std::uint64_t part = std::uint64_t{1} << (position / positions_a_part % 64);
  conversations.for_each([&](std::string_view name) {
    const std::uint64_t hash = hash_text(name);
    const auto is_it = [&](std::uint32_t place) { return stretch.mentions[place].conversation == name; };
    if (const std::uint32_t* place = stretch.places.find(hash, is_it)) {
      stretch.mentions[*place].parts |= part;
      return;
    }
    std::array<unsigned char, 16> start{};
    std::ranges::copy(name.substr(0, start.size()), start.begin());
    stretch.places.insert(hash, static_cast<std::uint32_t>(stretch.mentions.size()));
    stretch.mentions.push_back(
        {boost::endian::load_big_u64(start.data()), boost::endian::load_big_u64(&start[8]), name, hash, part});
  });
}

void Mentions::sort() {
  for (auto& [number, stretch] : stretches_) {
    boost::sort::pdqsort_branchless(stretch.mentions.begin(), stretch.mentions.end());
    stretch.places.clear();
  }
}

void Mentions::merge(Mentions later) {
  stretches_.merge(later.stretches_);
  for (const auto& [number, stretch] : later.stretches_) {
    std::vector<Mention>& own = stretches_[number].mentions;
    std::vector<Mention> both;
    both.reserve(own.size() + stretch.mentions.size());
    auto next = own.begin();
    for (const Mention& each : stretch.mentions) {
      for (; next != own.end() && *next < each; ++next) both.push_back(*next);
      both.push_back(each);
      if (next != own.end() && !(each < *next)) both.back().parts |= next++->parts;
    }
    both.insert(both.end(), next, own.end());
    own = std::move(both);
  }
}

MentionWriter::MentionWriter(Database& database)
    : database_(database),
      add_stretch_(database, "INSERT OR IGNORE INTO stretches VALUES (?)"),
      add_one_(database,
               "INSERT INTO mentions VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET parts = parts | excluded.parts"),
      add_many_(database, insertion_of_many().c_str()) {}

void MentionWriter::write(const Mentions& sorted) {
  for (const auto& [number, stretch] : sorted.stretches_) {
    add_stretch_.with(number).run();
    std::span rest = stretch.mentions;
    const bool is_new = database_.changes() > 0;
    for (; is_new && rest.size() >= many_rows; rest = rest.subspan(many_rows)) add_new(number, rest.first(many_rows));
    for (const auto& each : rest) add_one_.with(number, each.conversation, each.parts).run();
  }
}

/// It is much cheaper to sum new rows here than to watch them go in.
void MentionWriter::add_new(std::uint64_t stretch, std::span<const Mentions::Mention> mentions) {
  std::uint64_t sum = 0;
  add_many_.with(stretch);
  for (int bound = 1; const auto& each : mentions) {
    add_many_.bind_after(std::exchange(bound, bound + 2), each.conversation, each.parts);
    sum += row_hash({stretch, each.hash, each.parts});
  }
  database_.add_unwatched("mentions", sum, add_many_);
}

void index_anew(Database& database, const Words& words) {
  database.execute("DELETE FROM mentions; DELETE FROM stretches");
  MentionWriter writer(database);
  Decoder decoder(words);
  Statement count_others(database, "UPDATE blocks SET others = ? WHERE first_event = ?");
  Statement blocks(database,
                   "SELECT first_event, events, 1 FROM block_events UNION ALL SELECT id, sides, 0 FROM ended_sides");
  while (blocks.step()) {
    ConversationNames names;
    std::uint64_t others = 0;
    try {
      for (std::size_t index = 0, size = decoder.open(blocks.bytes(1)); index < size; ++index) {
        if (blocks.integer(2) == 0) {
          names.add(decoder.side(index).conversation);
        } else if (const Event& event = decoder.event(index, 0); event.kind == EventKind::sent) {
          names.add(event.conversation);
        } else {
          ++others;
        }
      }
    } catch (const std::exception&) {
      continue;  // Whoever reads the block reports the damage.
    }
    if (others > 0) count_others.with(others, blocks.count(0)).run();
    Mentions mentions;
    mentions.add(blocks.count(0), names);
    mentions.sort();
    writer.write(mentions);
  }
}

}  // namespace tropism
