// A running system: rounds of cycles. It does no I/O, and is a function of its program and its inputs.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "engine/runtime/interpreter.hpp"
#include "engine/runtime/world_view.hpp"
#include "language/term/packing.hpp"

namespace tropism {

using SiteMaker = std::function<std::unique_ptr<Site>(Interpreter&)>;

/// The one that the program's settings ask for.
std::unique_ptr<Site> usual_site(Interpreter& interpreter);

class System {
 public:
  /// It has no agents until `start` or `load`.
  System(Program& program, Sink& sink, Observer* observer = nullptr, const SiteMaker& make_site = usual_site);

  void start();
  [[nodiscard]] bool has_work() const { return !world_.next_round.empty() || !world_.clock.deadlines.empty(); }
  /// Runs a cycle of every agent that has work, after moving the clock on if none has.
  void round();
  /// A round that begins by moving the clock on and taking inputs. Gives a receipt for each.
  std::vector<Receipt> round(const Arrivals& arrivals);
  /// No agent has work, and no deadline comes earlier.
  [[nodiscard]] bool is_settled_before(std::int64_t time);
  /// Whatever it does next, it does after this time.
  [[nodiscard]] bool is_past(std::int64_t time) {
    return time < INT64_MAX && (world_.clock.now > time || is_settled_before(time + 1));
  }
  /// Nothing if the `expect` is about other agents.
  std::optional<bool> meets(Agent& agent, const Rule& expectation);
  /// Tests the `expect`s, at the end of the run.
  void finish();
  /// The counts that the run is judged by. One that was resumed after an end has the verdicts of its last end only.
  [[nodiscard]] Tally standing_tally() const;

  /// The whole logical state, between two rounds.
  [[nodiscard]] std::string save() const;
  /// The format is that of the run which stored it. Throws SnapshotError.
  void load(std::string_view snapshot, int format = 4);
  /// For a resumed run: the sink has heard of every side that is open now, or else of none, and is to be told.
  void take_up_sides(bool are_reported);

  /// Frees the terms that nothing holds.
  void sweep();

  void observe(Observer* observer) { world_.revision.observer = world_.observer = observer; }
  Interpreter& interpreter() { return interpreter_; }
  [[nodiscard]] WorldView view() { return WorldView(world_); }
  World& world() { return world_; }
  [[nodiscard]] const World& world() const { return world_; }
  /// The cycles that this object has run, and a rough count of the words in its state.
  [[nodiscard]] std::uint64_t cycles() const { return cycles_; }
  [[nodiscard]] std::uint64_t weight() const { return world_.terms.weight() + (8 * world_.agents.size()); }

 private:
  void run_cycles();
  void meet_deadlines();
  void advance_clock();
  void test(const Rule& expectation);

  World world_;
  Interpreter interpreter_;
  std::shared_ptr<Chance> stored_draws_;
  bool is_shuffled_;
  std::vector<std::uint32_t> this_round_;
  std::uint64_t cycles_ = 0;
  std::uint64_t sweeps_ = 0;
  Tally before_last_end_;
};

}  // namespace tropism
