// Writes a run. A commit has reached the disk when it returns.
#pragma once

#include <span>

#include "store/encoder.hpp"
#include "store/mentions.hpp"
#include "store/run_file.hpp"
#include "store/seal.hpp"
#include "store/stored_program.hpp"

namespace tropism {

class Journal {
 public:
  /// Makes the file for a new run, and sets the destination's path. A node of a cluster has a state to begin with.
  static RunLock create(Destination& destination, const Program& program, Layout layout,
                        const NodeState* node = nullptr);

  /// In milliseconds since 1970.
  static std::int64_t wall_clock();
  /// Notes that the clock of a run with inputs reads 0 now.
  static void start_clock(Database& database);
  /// The wall clock at that moment, if it has come.
  static std::optional<std::int64_t> clock_start(Database& database);

  static constexpr std::uint32_t usual_log_bytes = 32U << 20U;

  /// The caller holds the run's lock. A run of an earlier format is migrated. The write-ahead log is copied into the
  /// file when it has `log_bytes`.
  explicit Journal(const std::filesystem::path& path, std::uint32_t log_bytes = usual_log_bytes);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  void commit(std::span<Batch> batches);
  void commit(const PartyRows& rows);
  /// For one who rewrites a run: one transaction, which is rolled back if `write` returns false.
  template <class Write>
  void rewrite(Write write) {
    sealer_.commit(write);
  }

  // The parts of such a transaction.
  Database& database() { return database_; }
  /// Only their blocks, of events and of ended sides.
  void add_blocks(std::span<Batch> batches);
  void add(const Snapshot& snapshot);

 private:
  void add(const PartyRows& rows);
  void add_outside(const Batch& batch);
  void write_open_sides(std::span<const Batch> batches);

  Database database_;
  Sealer sealer_;
  MentionWriter mentions_;
  Statement add_block_;
  Statement add_filter_;
  Statement add_events_;
  Statement next_sides_;
  Statement add_ended_;
  Statement add_open_;
  Statement remove_open_;
  Statement add_snapshot_;
  Statement set_progress_;
  std::optional<Statement> add_inputs_;
  std::optional<Correspondence> correspondence_;
  std::optional<NodeTables> node_;
};

}  // namespace tropism
