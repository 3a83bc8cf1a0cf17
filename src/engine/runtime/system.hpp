// A running system: rounds of cycles. It does no I/O, and is a function of its program and its inputs.
#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/interpreter.hpp"
#include "language/term/packing.hpp"

namespace tropism {

/// The parts that a snapshot has only if the run uses them. Snapshots hold these values.
enum class Section : std::uint8_t { claims, commitments, cluster };

class System {
 public:
  /// It has no agents until `start` or `load`.
  System(Program& program, Sink& sink, Observer* observer = nullptr);

  void start();
  [[nodiscard]] bool has_work() const { return !world_.next_round.empty() || !world_.clock.deadlines.empty(); }
  /// Runs a cycle of every agent that has work, after moving the clock on if none has. Needs `has_work`.
  void round();
  /// A round that begins by moving the clock on and taking inputs. Gives a receipt for each.
  std::vector<Receipt> round(const Arrivals& arrivals);
  /// No agent has work, and no deadline comes earlier.
  [[nodiscard]] bool is_settled_before(std::int64_t time);
  /// In a scheduled world, one cycle in which the agent reads the mail at this place, or none. What it sends is left in
  /// the post.
  void step_alone(Agent& agent, std::optional<std::size_t> mail);
  /// Of a message whose receiver does not exist or has stopped.
  void turn_away_lost(const Mail& message);
  /// Nothing if the `expect` is about other agents.
  std::optional<bool> meets(Agent& agent, const Rule& expectation);
  /// Tests the `expect`s, at the end of the run.
  void finish();
  /// The counts that the run is judged by. One that was resumed after an end has the verdicts of its last end only.
  [[nodiscard]] Tally standing_tally() const;

  /// The whole logical state, between two rounds.
  [[nodiscard]] std::string save() const;
  /// Throws SnapshotError.
  void load(std::string_view snapshot);
  /// For a resumed run: the sink has heard of every side that is open now.
  void assume_sides_reported();

  /// Calls `visit` with the frame at each solution of a query, while it returns true. Throws RuleError.
  template <class Visit>
  void ask(Agent& agent, const Rule& query, Visit visit) {
    world_.solver.enter(agent);
    const Bindings::Scope scope(world_.bindings);
    Term* frame = world_.bindings.frame(query.frame_size);
    world_.bindings.reset_work();
    if (!world_.bindings.match(query.head.agent, frame, agent.name)) return;
    world_.mirrors.extend(agent, query.outline->reads);
    world_.solver.all(query.condition, frame, [&] { return visit(frame); });
  }

  /// Frees the terms that nothing holds. Only between rounds.
  void sweep();

  void observe(Observer* observer) { world_.revision.observer = world_.observer = observer; }
  Interpreter& interpreter() { return interpreter_; }
  World& world() { return world_; }
  [[nodiscard]] const World& world() const { return world_; }
  /// The cycles that this object has run, and a rough count of the words in its state.
  [[nodiscard]] std::uint64_t cycles() const { return cycles_; }
  [[nodiscard]] std::uint64_t weight() const { return world_.terms.weight() + (8 * world_.agents.size()); }

 private:
  void step(Agent& agent);
  void run_cycles();
  void meet_deadlines();
  template <class Fields>
  Receipt take(const Fields& input);
  void follow_schedule(const input::Step& step);
  void advance_clock();
  void hand(Agent& receiver, std::unique_ptr<Mail> mail);
  void unpack(const Parcel& parcel);
  void deliver();
  void test(const Rule& expectation);

  World world_;
  Interpreter interpreter_;
  std::shared_ptr<Chance> stored_draws_;
  std::vector<std::uint32_t> this_round_;
  std::uint64_t cycles_ = 0;
  std::uint64_t sweeps_ = 0;
  Tally before_last_end_;
};

}  // namespace tropism
