// The whole system as a graph of states.
#pragma once

#include "tools/verify/claims.hpp"
#include "tools/verify/outsiders.hpp"
#include "tools/verify/state.hpp"
#include "tools/verify/zones.hpp"

namespace tropism::verify {

struct Transition {
  Way way;
  /// Null unless an agent's step begins with it, or the commitment stores change.
  const Step* step = nullptr;
  /// A change of percepts that comes with it, if something goes wrong there.
  const Step* faulty_change = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t longest_inbox = 0;
  /// Any time may have passed before it.
  bool waits = false;
};

/// All the ways out of one state.
struct Successors {
  std::vector<Transition> transitions;
  std::vector<Id> words;

  [[nodiscard]] StateView target(const Transition& transition) const {
    return StateView(Words(words).subspan(transition.begin, transition.end - transition.begin));
  }
};

class Model {
 public:
  static constexpr Id most_agents = 1000;

  /// Where an agent is in the middle of a step.
  struct Midst {
    Actor actor;
    Id step;
    Id moment;
    /// Of the mail that it reads, in its inbox.
    Id place;
  };

  /// Unless timeouts race, time passes only when no agent can move.
  Model(Program& program, bool timeouts_race, Liberties liberties, ExtraState extra_state);

  /// The steps that make the initial states.
  [[nodiscard]] Steps starts() const { return starts_; }
  [[nodiscard]] std::vector<Id> initial(Id start) const;
  void expand(StateView state, Successors& successors);
  /// Empty if nothing goes wrong in it.
  std::string fault_of(StateView state, const Transition& transition);
  [[nodiscard]] Midst midst(StateView state) const;
  Id outlook(StateView state, Id agent);

  /// What weak fairness does not let be put off for ever, from this state on.
  void find_duties(StateView state, std::vector<Actor>& duties);
  [[nodiscard]] bool fulfils(Way way, Actor duty) const;

  [[nodiscard]] bool timeouts_race() const { return timeouts_race_; }
  /// Whether agents can move at any time between two deadlines.
  [[nodiscard]] bool has_free_time() const { return timeouts_race_ || outsiders; }
  /// Zones cannot say what the time is, so they are not used if a rule reads it.
  [[nodiscard]] bool has_zones() const { return has_free_time() && !sandbox.bench.extra_state().reads_time; }
  /// Some zone has left open which timers run out next.
  [[nodiscard]] bool has_split_zone() const { return has_split_zone_; }
  [[nodiscard]] Words expired(Way time) const { return lists_[time.step]; }
  /// How many timers the agents before this one have.
  [[nodiscard]] Id timers_before(StateView state, Id agent) const;
  [[nodiscard]] std::size_t bytes() const;

  Inboxes inboxes;
  Sandbox sandbox;
  std::optional<Outsiders> outsiders;

 private:
  static constexpr Id empty_list = 0;

  static Actor actor_of(Id agent, Id sender) {
    return {static_cast<std::uint16_t>(agent), static_cast<std::uint16_t>(sender)};
  }
  bool is_true(const Knowledge& need, StateView state, Id sender);
  Words free_numbers(StateView state, Id agent, Id count);
  [[nodiscard]] bool has_unpublished(StateView state, Id sender) const;
  [[nodiscard]] bool has_arrived(StateView state, Id agent, Id sender) const;
  [[nodiscard]] Id unread(StateView state, Id receiver, Id sender) const;
  [[nodiscard]] std::size_t conversations_opened_by(StateView state, Id party) const;
  [[nodiscard]] bool may_open_at_once(StateView state, const Step& step, Id place) const;
  /// Adds a transition, whose target is for now a copy of the state.
  std::span<Id> begin(StateView state, Way way, bool waits, Successors& successors);
  void move(StateView state, Id agent, Successors& successors);
  void move(StateView state, Actor actor, Cue cue, Id place, bool waits, Successors& successors);
  void go_on(Midst midst, Successors& successors);
  void conclude(const Step& step, Id place, Successors& successors);
  void arbitrate(std::span<Id> state, const Step& step);
  void publish(StateView state, Successors& successors);
  void pass_time(StateView state, Successors& successors);
  void expire(StateView state, Successors& successors);
  void let_outsiders_speak(StateView state, bool waits, Successors& successors);

  bool timeouts_race_;
  bool has_split_zone_ = false;
  Steps starts_;
  Claims claims_;
  Zones zones_;
  /// Moments, unpublished mail and expired timers.
  Interner lists_;
  std::vector<Id> readable_;
  std::vector<Id> numbers_;
  std::vector<Id> taken_;
};

}  // namespace tropism::verify
