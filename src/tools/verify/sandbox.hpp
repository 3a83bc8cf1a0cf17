// The real runtime, run on one agent at a time.
//
// What a cycle does depends only on the scene, the agent's own state and the mail that it reads. So each such case is
// run once, however many states of the whole system it occurs in, and its outcomes are remembered.
#pragma once

#include "tools/verify/bench.hpp"
#include "tools/verify/outlooks.hpp"

namespace tropism::verify {

/// What sets a step off. With neither, the agent reads its own notice, if it has one.
struct Cue {
  Id item = none;
  const Saying* saying = nullptr;
  /// The states of the environments, if the step can depend on them.
  Words environments{};
};

class Sandbox final : Sink, Observer {
 public:
  Sandbox(Program& program, Inboxes& inboxes, ExtraState extra_state, bool keeps_deadlines);

  /// One for each initial state. All agents count as spawned by it.
  Steps start();
  /// New conversations get the `numbers`, as far as they go.
  Steps steps(Id scene, Id local, Cue cue, Words numbers);
  /// Brings the commitment stores up to date with these receivers and items.
  Id publish(Id scene, Words mail);
  Id woken(Id scene, Id local);
  /// A step that only sets an inhabitant's percepts.
  Id perceive(Id scene, Id local, Term percepts);
  Id after_time(Id scene, Id local, std::int64_t time);
  /// When these of its timers have run out.
  Id after_expiry(Id scene, Id local, Words timers);

  const Local& operator[](Id local) const { return bench[local]; }
  [[nodiscard]] const Step& step(Id id) const { return steps_[id]; }
  [[nodiscard]] std::size_t steps_made() const { return steps_.size(); }
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] Program& program() const { return program_; }

  bool believes(Id scene, Id local, Term belief);
  Id outlook(Id scene, Id local) {
    if (local < last_outlooks_.size() && last_outlooks_[local].first == scene) return last_outlooks_[local].second;
    return find_outlook(scene, local);
  }

  Bench bench;
  Dice dice;
  Outlooks outlooks;

 private:
  void record(const Event& event) override;
  void in_sight(Agent& agent) override;
  void prepare(World& world);
  void note_need(Term formula);
  Id find_outlook(Id scene, Id local);
  Id look_at(Agent& agent);
  std::unique_ptr<Mail> mail_of(Id item, Id receiver);
  void collect_sent(const Agent& sender);
  void collect_woken(const Agent* waker);
  void collect_percepts(Agent& environment);
  void act(Agent& agent, Cue cue);
  Step run(Id scene, Id local, Cue cue, Words numbers, bool at_once);
  Steps steps_of(Id scene, Id local, Cue cue, Words numbers);
  Id rested(Id scene, Id local);
  Id keep(Step step);
  /// Remembers what `work` gives for the question in `key_`.
  template <class Work>
  Id remembered(Work work);

  Program& program_;
  Inboxes& inboxes_;
  /// The one being made, and who makes it.
  Step step_;
  const Agent* stepping_ = nullptr;
  Id last_seen_ = none;
  std::size_t agents_before_ = 0;

  std::deque<Step> steps_;
  Interner cues_;
  std::vector<Steps> outcomes_;
  Interner questions_;
  std::vector<Id> answers_;
  /// By local state, a scene and its outlook there.
  std::vector<std::pair<Id, Id>> last_outlooks_;
  std::vector<Id> key_;
};

}  // namespace tropism::verify
