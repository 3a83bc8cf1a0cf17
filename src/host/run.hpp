// Drives a system to its end, or to a stop from which it can be resumed.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>

#include "host/gateway.hpp"
#include "host/watchdog.hpp"
#include "host/writer.hpp"
#include "store/archive.hpp"

namespace tropism {

struct RunOptions {
  /// Counted from where this run or resume starts.
  std::optional<std::uint64_t> max_rounds;
  /// A time on the run's clock. What is due by then is done, and nothing later.
  std::optional<std::chrono::milliseconds> until{};
  /// Set, by a signal handler say, to stop at the end of the round, or to abandon one that is slow to end.
  const std::atomic<bool>* interrupted = nullptr;
  /// Rung along with that, for a run that may be waiting for input.
  const Bell* alarm = nullptr;
  Observer* observer = nullptr;
  /// A commit is due after this much, or after a tenth of a second.
  std::size_t commit_bytes = std::size_t{2} << 20U;
  std::size_t most_waiting_commits = 8;
  std::uint32_t log_bytes = Journal::usual_log_bytes;
  /// Snapshots are at least this many cycles apart, and further when the state is large.
  std::uint64_t snapshot_cycles = 1'000'000;
  /// One with every commit, whatever it costs. A short run would otherwise have none.
  bool always_snapshot = false;
  /// For a program that takes inputs. Without this it gets none, and its external agents never speak.
  std::function<Links(Exchange&)> open_links{};
  /// For a node of a cluster. It has joined, and outlives the run.
  Courier* courier = nullptr;
  /// Ends a run with inputs in which nothing has happened for so long.
  std::optional<std::chrono::milliseconds> idle_exit{};
  Allowance allowance{};
  /// For a run with inputs. The pace of commits and the watchdog keep to the machine's own.
  const HostClock* clock = &machine_clock;
};

class Run final : Sink {
 public:
  /// Without a destination, nothing is stored.
  Run(std::unique_ptr<Program> program, std::optional<Destination> destination, Layout layout, Console& console,
      const NodeState* node = nullptr);
  /// Takes up a stored run where its last commit left it.
  /// With a loss overlooked, `accept_loss` must come before it is driven.
  Run(const std::filesystem::path& path, Console& console, Loss loss = Loss::refuse);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  /// All that it has done is committed and released when it returns, unless it has abandoned a round. Call it once.
  Stop drive(const RunOptions& options);

  // In place of `drive`, for one who drives a run with inputs a round at a time.
  void begin(const RunOptions& options);
  /// Runs a round, if anything is to be done now. Throws Outgrown, after which the run is good for nothing more.
  bool step(const RunOptions& options);
  /// Returns when all so far is committed and released.
  void flush(const RunOptions& options);
  void end(Stop stop, const RunOptions& options);
  [[nodiscard]] Gateway& gateway() { return *gateway_; }

  /// Empty if nothing is stored.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] Layout layout() const { return layout_; }
  [[nodiscard]] System& system() { return *system_; }
  /// It stopped within a round. If it is stored, its count of rounds and its tally are then those of the last commit.
  [[nodiscard]] bool is_abandoned() const { return is_abandoned_; }
  /// If it was stopped for its size, the message that says so.
  [[nodiscard]] const std::string& overgrowth() const { return overgrowth_; }

 private:
  void record(const Event& event) override;
  void record(const Side& side) override { encoder_->add(side); }
  void notify(Letter&& letter, const input::Say* cause) override {
    if (gateway_) gateway_->notify(std::move(letter), cause);
  }
  /// Returns false if the work was halted or ran out of memory, and the run is abandoned.
  template <class Work>
  bool attempt(Work work);
  void prepare(const RunOptions& options);
  void abandon(const Excess* excess, std::string_view running);
  [[nodiscard]] bool must_stop(const RunOptions& options) const;
  Stop run_rounds(const RunOptions& options);
  Stop run_live(const RunOptions& options, std::uint64_t first_round);
  /// Commits if enough has gathered, or has waited for long enough. Returns false as `commit` does.
  bool commit_if_due(const RunOptions& options);
  /// The wait for the next one begins now.
  void note_commit();
  void open_links(const RunOptions& options);
  void close_links();
  [[nodiscard]] bool is_snapshot_due(std::uint64_t least_cycles) const;
  /// Returns false if nobody reads the output any more.
  bool commit(bool with_snapshot);
  void add_snapshot(Batch& batch);

  Console& console_;
  std::filesystem::path path_;
  Layout layout_;
  Stage stage_ = Stage::created;
  std::unique_ptr<Program> program_;
  std::unique_ptr<System> system_;
  std::optional<RunLock> lock_;
  std::unique_ptr<Encoder> encoder_;
  // The writer calls on the links, and they on the gateway.
  std::unique_ptr<Gateway> gateway_;
  Links links_;
  std::unique_ptr<Writer> writer_;
  std::unique_ptr<Watchdog> watchdog_;
  bool is_outdated_ = false;
  bool is_abandoned_ = false;
  std::string overgrowth_;
  std::chrono::steady_clock::time_point committed_;
  std::uint64_t committed_rounds_ = 0;
  Tally committed_tally_;
  std::uint64_t snapshot_at_ = 0;
  std::uint64_t snapshot_bytes_ = 0;
};

}  // namespace tropism
