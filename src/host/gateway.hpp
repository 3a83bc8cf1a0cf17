// The run's side of the exchange. It decides when inputs are taken and the clock moves.
#pragma once

#include "host/cluster_node.hpp"
#include "host/console.hpp"
#include "host/party_books.hpp"
#include "outside/link/exchange.hpp"
#include "store/encoder.hpp"

namespace tropism {

enum class Stop : std::uint8_t { finished, out_of_rounds, out_of_time, interrupted };

class Gateway {
 public:
  /// The path is empty if nothing is stored, and the courier null on one machine.
  Gateway(System& system, const std::filesystem::path& path, Courier* courier, const HostClock& clock,
          std::function<void(std::string_view)> report);

  Exchange& exchange() { return exchange_; }
  void notify(Letter&& letter, const input::Say* cause) { books_.notify(std::move(letter), cause); }

  /// Before the links open: what children wrote as the run stopped comes first, at the time of that stop, so that it is
  /// not late.
  [[nodiscard]] bool has_kept_lines() const { return books_.has_kept_lines(); }
  void take_kept_lines();
  [[nodiscard]] bool has_letters() const { return books_.has_news(); }
  /// Before the links open, and after a commit of all letters so far.
  void find_missed() { books_.find_missed(); }

  /// Runs a round, if anything is to be done now.
  bool step();
  /// Has the next step take inputs, however busy the agents are.
  void hurry();
  /// Runs a round at this time, with no inputs.
  void move_clock(std::int64_t time) { run_round(time, {}); }
  [[nodiscard]] std::int64_t now() const;
  /// Until there may be more to do, or for at most so many milliseconds; a negative time is no limit.
  void wait(std::int64_t most, const Bell* alarm);
  /// Nothing can happen any more.
  [[nodiscard]] bool is_over() const { return node_ ? node_->is_over() : has_run_dry(); }
  /// All that was due by `until` is done, and the clock has come that far or would next go further.
  [[nodiscard]] bool is_out_of_time() const;
  /// The run is paused for a party or a node that does not read.
  [[nodiscard]] bool is_stalled() const { return books_.is_stalled() || (node_ && node_->is_held_back()); }
  /// The latest inputs have all been rejected, and are too many to be slips.
  [[nodiscard]] bool is_pestered() const { return rejected_in_a_row_ > most_slips; }
  /// Nothing has happened for as long as the user would wait. Nothing, for a node that must wait for the others.
  std::optional<Stop> give_up();
  /// Takes no more inputs.
  void close() { books_.close(); }
  void finish();

  /// Whether anyone is waiting for the next commit.
  [[nodiscard]] bool has_news() const { return books_.has_news() || (node_ && node_->has_news()); }
  void collect_from_links() { books_.collect_from_links(); }
  /// After an abandoned round, all that may still be stored.
  PartyRows last_words();
  /// Adds what is to be committed to the batch, and what is to follow that to the output.
  void hand_over(Batch& batch, Output& output);

  /// A virtual clock moves to no deadline after this.
  std::int64_t horizon = INT64_MAX;
  /// When the run is to stop, on its own clock.
  std::optional<std::int64_t> until;

 private:
  static constexpr std::uint64_t most_slips = 20;

  [[nodiscard]] bool may_take(std::int64_t time) const;
  [[nodiscard]] bool has_run_dry() const;
  /// Each of these three is true if it ran a round.
  bool follow_cluster();
  bool take_inputs(std::int64_t time);
  bool follow_clock(std::int64_t time);
  void run_unprompted();
  void run_round(std::int64_t time, std::vector<Submission> submissions, std::vector<Parcel> parcels = {});

  System& system_;
  World& world_;
  Exchange exchange_;
  PartyBooks books_;
  std::optional<ClusterNode> node_;
  /// The clock went by this much while the run was not running, or before it began to.
  std::int64_t clock_at_start_;
  HostClock::Time started_ = exchange_.clock().now();

  std::size_t last_taken_ = 0;
  std::uint64_t taken_in_round_ = 0;
  std::int64_t taken_at_ = 0;
  std::uint64_t looked_at_cycle_ = 0;
  std::uint64_t rejected_in_a_row_ = 0;
  std::vector<InputRow> rows_;
};

}  // namespace tropism
