// Writes a run. A commit has reached the disk when it returns.
#pragma once

#include <span>

#include "store/encoder.hpp"
#include "store/run_file.hpp"
#include "store/sqlite.hpp"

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

  static constexpr std::uint32_t usual_log_pages = 4000;

  /// The caller holds the run's lock. The write-ahead log is copied into the file when it has `log_pages`.
  explicit Journal(const std::filesystem::path& path, std::uint32_t log_pages = usual_log_pages);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  void commit(std::span<const Batch> batches);

  // The parts of a commit, for one who rewrites a run in a transaction of its own.
  Database& database() { return database_; }
  void add(const Block& block);
  void add_ended_sides(std::string_view sides);
  void add(const Snapshot& snapshot);
  void add(const PartyRows& rows);

 private:
  void raise_version();
  void add_outside(const Batch& batch);
  void write_open_sides(std::span<const Batch> batches);

  Database database_;
  Statement add_block_;
  Statement add_filter_;
  Statement add_events_;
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
