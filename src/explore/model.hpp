// The whole system as a graph of states. A state is a few words: the roster, the queue of exclusive conversations,
// and for each agent its own state and its inbox.
#pragma once

#include "explore/sandbox.hpp"

namespace tropism::explore {

/// Who moves: an agent with the sender whose mail it reads, or time.
struct Actor {
  static constexpr std::uint16_t nobody = 0xFFFF;

  std::uint16_t agent = nobody;
  std::uint16_t sender = nobody;

  [[nodiscard]] bool is_time() const { return agent == nobody; }
  auto operator<=>(const Actor&) const = default;
};

class StateView {
 public:
  explicit StateView(Words words) : words_(words) {}

  [[nodiscard]] Id roster() const { return words_[0]; }
  [[nodiscard]] Id queue() const { return words_[1]; }
  [[nodiscard]] Id agents() const { return static_cast<Id>((words_.size() / 2) - 1); }
  [[nodiscard]] Id local(Id agent) const { return words_[local_at(agent)]; }
  [[nodiscard]] Id inbox(Id agent) const { return words_[inbox_at(agent)]; }
  [[nodiscard]] Words words() const { return words_; }

  static std::size_t local_at(Id agent) { return 2 + (2 * std::size_t{agent}); }
  static std::size_t inbox_at(Id agent) { return local_at(agent) + 1; }

 private:
  Words words_;
};

struct Transition {
  Actor actor;
  /// Null for time.
  const Step* step = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t longest_inbox = 0;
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

  /// Unless timeouts race, time passes only when no agent can move, as on the virtual clock.
  Model(Program& program, bool timeouts_race);

  [[nodiscard]] const std::vector<Id>& initial() const { return initial_; }
  /// In an initial state, if anything.
  [[nodiscard]] const std::string& initial_fault() const { return initial_fault_; }
  void expand(StateView state, Successors& successors);
  /// Empty if nothing goes wrong in it.
  std::string fault_of(StateView state, const Transition& transition);

  [[nodiscard]] bool timeouts_race() const { return timeouts_race_; }
  [[nodiscard]] std::size_t bytes() const { return post.bytes() + sandbox.bytes() + queues_.bytes(); }

  Post post;
  Sandbox sandbox;

 private:
  bool is_true(const Knowledge& need, StateView state, Id sender);
  void move(StateView state, Id agent, Id place, Successors& successors);
  void pass_time(StateView state, Successors& successors);
  Words free_numbers(StateView state, Id agent, Id count);
  void arbitrate(std::span<Id> state, Id agent);

  bool timeouts_race_;
  std::vector<Id> initial_;
  std::string initial_fault_;
  /// A claim is its initiator, its number, whether it is admitted, and its other parties. A queue is of claims.
  Interner claims_;
  Interner queues_;
  std::vector<Id> readable_;
  std::vector<Id> numbers_;
  std::vector<Id> taken_;
};

}  // namespace tropism::explore
