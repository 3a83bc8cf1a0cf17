#include "store/seal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <span>

#include "base/hash.hpp"

namespace tropism {
namespace {

constexpr std::size_t mark_bytes = 24;
/// A backup may read the mark later than the rest. But it has another schema cookie: VACUUM INTO adds one, and the
/// backup API counts from 1. So a mark counts only with the cookie that it was written with, and a driven run has a
/// high one.
constexpr std::int64_t least_cookie = std::int64_t{1} << 20U;
constexpr std::uint64_t cookie_offset = 40;

std::string bytes_of(std::span<const std::uint64_t> words) {
  std::string bytes(words.size_bytes(), '\0');
  for (std::size_t index = 0; index < words.size(); ++index)
    boost::endian::store_little_u64(reinterpret_cast<unsigned char*>(&bytes[8 * index]), words[index]);
  return bytes;
}

/// 0 past the end.
std::uint64_t word_at(std::string_view bytes, std::size_t index) {
  if (bytes.size() < 8 * (index + 1)) return 0;
  return boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(&bytes[8 * index]));
}

std::string bytes_of(Mark mark, std::uint64_t cookie) {
  const std::uint64_t word = (2 * mark.commits) + (mark.is_at_rest ? 1 : 0);
  return bytes_of(std::array{word, cookie, mix(mix(UINT64_MAX, word), cookie)});
}

std::uint64_t cookie_of(Database& database) {
  return word_at(database.read_bytes(cookie_offset, 4) + std::string(4, '\0'), 0);
}

/// SQLite fills a page from its end, and a row ends with its last column.
std::uint64_t offset_of_mark(Database& database) {
  const std::int64_t page = database.integer("SELECT rootpage FROM sqlite_master WHERE name = 'mark'");
  return static_cast<std::uint64_t>(std::max<std::int64_t>(page, 1) * database.integer("PRAGMA page_size")) -
         mark_bytes;
}

/// After a VACUUM or a migration that is still in the log, the place holds something else.
std::optional<std::pair<Mark, std::uint64_t>> mark_at(Database& database, std::uint64_t offset) {
  const std::string bytes = database.read_bytes(offset, mark_bytes);
  const std::pair read{Mark{word_at(bytes, 0) / 2, word_at(bytes, 0) % 2 == 1}, word_at(bytes, 1)};
  return bytes == bytes_of(read.first, read.second) ? std::optional(read) : std::nullopt;
}

std::uint64_t sum_of_rows(Database& database, std::string_view table) {
  std::uint64_t sum = 0;
  if (!database.has_table(table)) return sum;
  for (Statement row(database, fmt::format("SELECT * FROM {}", table).c_str()); row.step();) sum += row.row_hash();
  return sum;
}

std::size_t place_of(std::string_view table) {
  return static_cast<std::size_t>(std::ranges::find(sealed_tables, table) - sealed_tables.begin());
}

}  // namespace

std::optional<Mark> read_mark(Database& database) {
  const auto read = mark_at(database, offset_of_mark(database));
  return read && read->second == cookie_of(database) ? std::optional(read->first) : std::nullopt;
}

void prepare_mark(Database& database) {
  const bool lacks_cookie = database.integer("PRAGMA schema_version") < least_cookie;
  if (!lacks_cookie && mark_at(database, offset_of_mark(database))) return;
  Transaction transaction(database);
  if (lacks_cookie) database.execute(fmt::format("PRAGMA schema_version = {}", least_cookie).c_str());
  database.execute("DELETE FROM mark");
  Statement(database, "INSERT INTO mark VALUES (?)").with(Blob{bytes_of(Mark{}, 0)}).run();
  transaction.commit();
  database.attempt("PRAGMA wal_checkpoint");
}

std::uint64_t sealed_commits(Database& database) {
  return static_cast<std::uint64_t>(database.integer("SELECT commits FROM seal"));
}

bool is_whole(Database& database, std::string_view table) {
  Statement seal(database, "SELECT sums FROM seal");
  return seal.step() && word_at(seal.bytes(0), place_of(table)) == sum_of_rows(database, table);
}

void seal_anew(Database& database) {
  std::array<std::uint64_t, sealed_tables.size()> sums{};
  std::ranges::transform(sealed_tables, sums.begin(), [&](auto table) { return sum_of_rows(database, table); });
  database.execute("DELETE FROM seal");
  Statement(database, "INSERT INTO seal VALUES (0, ?)").with(Blob{bytes_of(sums)}).run();
}

Sealer::Sealer(Database& database)
    : database_(database),
      load_(database, "SELECT commits, sums FROM seal"),
      save_(database, "UPDATE seal SET commits = ?, sums = ?"),
      mark_offset_(offset_of_mark(database)),
      commits_(sealed_commits(database)) {
  database.watch(this);
}

std::uint64_t* Sealer::sum_of(std::string_view table) noexcept {
  const std::size_t place = place_of(table);
  return place < sums_.size() ? &sums_[place] : nullptr;
}

void Sealer::load() {
  if (!load_.with().step()) database_.damaged("it has lost its seal");
  commits_ = load_.count(0);
  for (std::size_t place = 0; place < sums_.size(); ++place) sums_[place] = word_at(load_.bytes(1), place);
  load_.reset();
}

void Sealer::save() { save_.with(commits_ + 1, Blob{bytes_of(sums_)}).run(); }

/// It is not synced: a mark that is behind only misses a loss, and never claims one.
void Sealer::mark(bool is_at_rest) {
  if (mark_at(database_, mark_offset_))
    database_.write_bytes(mark_offset_, bytes_of(Mark{commits_, is_at_rest}, cookie_of(database_)));
}

}  // namespace tropism
