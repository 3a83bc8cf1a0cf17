// Reads a stored run, as it stood when it was opened. It never writes, and it checks all that it reads.
#pragma once

#include <functional>
#include <optional>

#include "store/decoder.hpp"
#include "store/encoder.hpp"
#include "store/run_file.hpp"
#include "store/stored_program.hpp"

namespace tropism {

/// What to do about a run that has lost commits or rows.
enum class Loss : std::uint8_t { refuse, overlook };

class Archive {
 public:
  /// Throws InputError if the file is no run of this or an earlier version, and StoreError if it is damaged or has
  /// lost commits.
  explicit Archive(const std::filesystem::path& path, Loss loss = Loss::refuse);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive();

  [[nodiscard]] const std::filesystem::path& path() const { return guard_.path(); }
  [[nodiscard]] const ProgramText& text() const { return program_.text; }
  [[nodiscard]] const Words& words() const { return program_.words; }
  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] const Horizon& horizon() const { return horizon_; }
  [[nodiscard]] Layout layout() const { return program_.layout; }
  [[nodiscard]] int format() const { return format_; }
  [[nodiscard]] bool takes_inputs() const { return takes_inputs_; }
  /// It is the run of one node of a cluster.
  [[nodiscard]] bool is_node() const { return is_node_; }
  Database& database() { return database_; }

  /// Where each snapshot stands, earliest first. A pruned run starts from the first.
  std::vector<Progress> snapshots();
  Snapshot snapshot_at(std::uint64_t round);
  /// 0 if there is none.
  std::uint64_t last_snapshot_bytes();

  /// Reads all of the run, and throws StoreError if any row is not as it was committed.
  void require_whole();
  /// The same for what `for_each_side` reads.
  void require_whole_sides(bool only_open);
  /// False too if they are not those that were committed.
  [[nodiscard]] bool has_open_sides();
  /// What it has lost and gone on without, oldest first.
  std::vector<std::string> accepted_losses();

  /// The ended sides in the order they ended, then the open ones.
  void for_each_side(bool only_open, const std::function<void(const Side&)>& visit);

  /// Turns a failure to decode into a report of damage.
  template <class Decode>
  decltype(auto) decoding(Decode decode) {
    try {
      return decode();
    } catch (const std::exception& error) {
      database_.damaged(error.what());
    }
  }

 private:
  void require_whole(std::string_view table);
  void lost(std::string_view what) const;

  ReadingGuard guard_;
  Database database_;
  Loss loss_;
  int format_;
  StoredProgram program_;
  Progress progress_;
  Horizon horizon_;
  bool takes_inputs_ = false;
  bool is_node_ = false;
};

/// Which blocks a cursor reads. It may give events outside the range, from the blocks at its ends.
struct EventRange {
  std::uint64_t from_event = 0;
  std::uint64_t from_seq = 0;
  std::int64_t from_time = 0;
  std::string conversation;
};

class EventCursor {
 public:
  EventCursor(Archive& archive, EventRange range);

  /// Null at the end. The event lasts until the next call.
  const Event* next();
  /// How many events came before that one. What `prune` has thinned out counts as less than its horizon.
  [[nodiscard]] std::uint64_t position() const { return block_.first_event + index_ - 1; }

 private:
  bool next_block();

  Archive& archive_;
  EventRange range_;
  Statement blocks_;
  Statement filter_;
  Statement events_;
  Decoder decoder_;
  Block block_;
  std::size_t size_ = 0;
  std::size_t index_ = 0;
  /// Where the next block must begin, if that is known.
  std::optional<std::uint64_t> expected_;
  bool done_ = false;
};

}  // namespace tropism
