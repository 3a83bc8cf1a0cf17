// The intentional level at run time: one agent's cycle. The loop itself is in control_loop.cpp; what it calls is in
// tropisms.cpp (finding the rules on an event), effects.cpp (carrying one out), intentions.cpp (their life),
// actions.cpp (clauses, steps and recovery), awaits.cpp and errands.cpp (the actions of environments).
#pragma once

#include <deque>

#include "engine/mind/firing.hpp"
#include "engine/runtime/conversations.hpp"
#include "engine/runtime/perception.hpp"
#include "engine/runtime/spawner.hpp"

namespace tropism {

/// Whether an instance with a desire reacts to a conversation of that desire's pursuit, and so need not wait for it.
bool is_in_pursuit(const Agent& agent, const Instance& instance);

class Interpreter {
 public:
  explicit Interpreter(World& world);

  /// Gives a new agent its initial state.
  void initialise(Agent& agent);
  /// One cycle of a round, after which the agent is woken again if it has work left.
  void step(Agent& agent);
  /// Lets an outside party's stand-in deal with all its mail at once.
  void serve(Agent& party);
  /// Drops its intentions, and breaks its threads.
  void stop(Agent& agent);
  /// Does something to an agent between its cycles, and lets it go on from there.
  template <class Work>
  void interpose(Agent& agent, Work work) {
    attend(agent);
    if (world_.observer != nullptr) world_.observer->cycle_began(agent);
    work();
    settle();
    world_.wake(agent);
    if (world_.observer != nullptr) world_.observer->cycle_ended(agent);
  }

  /// Adds an intention to the agent's queue, or to those running.
  void enlist(Agent& agent, Ref<Intention> intention);
  /// These three are of the agent whose cycle it is.
  void conclude(Intention& intention, Failure failure = {});
  /// The action has succeeded, and `done` is it with its results.
  void succeed_as(Intention& action, Term done);
  /// With the reason `name(subject)`.
  void fail(Intention& intention, std::string_view name, Term subject) { conclude(intention, failure(name, subject)); }
  /// Puts an inhabitant's action into the environment's queue.
  void take_errand(Agent& environment, const Mail& errand);
  /// Begins to watch the condition of a running `await`.
  static void watch(Agent& agent, Intention& await);

  World& world() { return world_; }
  Conversations& conversations() { return conversations_; }
  Spawner& spawner() { return spawner_; }
  Perception& perception() { return perception_; }

 private:
  /// A rule under way.
  struct Activation {
    const Rule& rule;
    Term* frame;
    const Context& context;
    /// The key of the conversation whose message it reacts to, or 0.
    std::uint64_t origin = 0;
    Intention* action = nullptr;
    /// The one after that which is being carried out.
    std::uint32_t next_effect = 0;
    ThinVector<PendingBinding> pending{};
    Failure failure{};
    bool took_branch = false;
  };
  /// A clause declines if none of its branches holds, and the next may then be tried.
  enum class Ending : std::uint8_t { done, failed, paused, declined };

  /// An action whose step is over.
  struct Resumable {
    Ref<Intention> action;
    /// With its results.
    Term step;
    Failure failure;
  };

  /// What the head of a tropism is matched against.
  struct Stimulus {
    Term agent;
    Term act;
    Term receiver;  // none, for an own action
    Term content;
    Conversation* conversation = nullptr;
    /// Of an action that has failed.
    Term reason{};
  };

  void attend(Agent& agent) {
    agent_ = &agent;
    world_.solver.enter(agent);
  }

  void show_mind() const {
    if (world_.observer != nullptr) [[unlikely]] {
      world_.observer->in_sight(*agent_);
    }
  }

  // control_loop.cpp
  /// Returns whether the agent has work left.
  bool cycle(Agent& agent);
  void read_one();
  bool trigger_all();
  bool execute_one();
  Intention& select();
  void read_message(const Mail& message);
  void read_notice(const Mail& notice);
  void conclude_if_ended(const Conversation& conversation);
  void fire(const Instance& instance);
  void settle() {
    revision_.drop_achieved();
    if (!resumable_.empty()) resume_actions();
    if (!agent_->stirred.empty()) end_awaits();
  }

  // tropisms.cpp
  [[nodiscard]] bool is_heard(const Conversation& conversation, Occasion occasion, Term performative) const {
    return !conversation.listeners.empty() || agent_->rules.tropisms(occasion, performative.node()->functor) != nullptr;
  }
  void process_message(const Move& move, Occasion occasion, Term performative, Term content);
  void process_ending(const Move& move);
  void react(Conversation& conversation, Occasion occasion, const Stimulus& stimulus);
  void tell_listeners(Conversation& conversation, const Stimulus& stimulus);
  /// Returns whether it ran.
  bool tell(Listener& listener, Conversation& conversation, const Stimulus& stimulus);
  /// Returns whether any rule took a branch.
  bool react_to_action(Intention& intention);
  Term* match_head(const Rule& rule, const Stimulus& stimulus, std::span<const Term> kept = {});

  // effects.cpp
  Ending perform(Activation& activation);
  Ending run_effects(Activation& activation);
  bool test(const Effect& branch, Term* frame);
  void collect(const Effect& each, Activation& activation);
  static bool take_solution(Activation& activation);
  void drop_intentions(const Effect& effect, Term* frame);

  // intentions.cpp
  void intend(const Intent& intent, Activation& activation);
  void address(Intention& intention, const Intent& intent, Term* frame);
  Term unended_peers(const Conversation& conversation);
  void speak(Intention& intention);
  void act(Intention& intention);
  void print(const Intention& intention);
  Failure failure(std::string_view name, Term subject);
  void conclude_step(const Conversation& conversation);
  void note_done(const Intention& action);
  void abandon(Intention& intention);
  void retire(Intention& intention);

  // actions.cpp
  Term act_with_gaps(const Intent& intent, Intention& intention, Term* frame);
  void begin_action(Intention& action);
  Term* match_clause(const Rule& clause, const Intention& action);
  Ending continue_action(Activation& activation);
  void end_action(Activation& activation, Ending ending);
  Term act_with_results(const Rule& clause, const Intention& action, Term* frame);
  void resume_actions();
  void resume(const Resumable& resumable);
  static bool recover(Activation& activation);

  // awaits.cpp
  void end_awaits();
  void test_await(Intention& await);

  // errands.cpp
  bool send_errand(Intention& action);
  void report_errand(const Intention& action, Term reason);
  void read_outcome(const Mail& outcome);

  World& world_;
  Bindings& bindings_;
  Revision& revision_;
  Conversations conversations_;
  Firing firing_;
  Spawner spawner_{*this};
  Perception perception_{world_};
  Agent* agent_ = nullptr;
  bool selects_ = world_.program.embedding.selects;
  bool binds_actions_ = !world_.program.embedding.actions.empty();
  std::vector<Move> moves_;
  /// That of the speech act whose tropisms are running, which they join.
  Pursuit* speaker_pursuit_ = nullptr;
  std::deque<Resumable> resumable_;
  Term timeout_;
  Term ended_;
  Term allother_;
  const Symbol* success_;
  const Symbol* failure_;
};

}  // namespace tropism
