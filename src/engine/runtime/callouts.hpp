// What a run asks of the program that embeds it: to carry out an action, to answer a predicate, to choose an intention.
//
// An action's result comes back later, as an input. An answer or a choice is needed at once, so it is noted, and goes
// into the journal with the inputs of its round. On a replay there is no embedder, and the notes stand in for it.
#pragma once

#include <map>
#include <unordered_map>

#include "engine/mind/solver.hpp"
#include "engine/runtime/agent.hpp"
#include "record/input.hpp"

namespace tropism {

class Embedder {
 public:
  /// It must do nothing about it until this round is committed.
  virtual void begin(const Agent& agent, const Intention& action) = 0;
  /// The question has a blank for each unbound argument. Gives the list of answers as text, or throws RuleError.
  virtual std::string answer(const Agent& agent, Term question) = 0;
  /// Gives a place in `queued`, or throws RuleError.
  virtual std::size_t choose(const Agent& agent, const std::vector<const Intention*>& queued) = 0;

 protected:
  ~Embedder() = default;
};

class Callouts final : public Oracle {
 public:
  /// `select` is shown no more of a queue than this, or a long one would cost quadratic time.
  static constexpr std::size_t most_choices = 100;

  explicit Callouts(Terms& terms) : terms_(terms) {}

  void begin(const Agent& agent, Intention& action);
  /// The action that a result is for, if it still waits for one.
  Ref<Intention> claim(Agent& agent, const input::Result& result);
  Term answers(const Mind& mind, Term question) override;
  /// Pitt's `select`. Throws RuleError.
  Intention& select(Agent& agent);

  /// The answers and choices since the last call, which are forgotten here.
  std::vector<Input> take_notes();
  [[nodiscard]] bool has_notes() const { return !order_.empty(); }
  /// Gives back a note from the journal. Any other input is passed over.
  void recall(const Input& input);
  /// After a round that was played back.
  void forget();
  void mark() const;

  Embedder* embedder = nullptr;
  /// Changed rules keep other rounds and numbers. Results then go by the act, and an answer stands until the next.
  bool is_changed = false;
  /// By agent and intention. One that is dropped stays until its result comes.
  std::map<std::pair<std::uint32_t, std::uint64_t>, Ref<Intention>> begun;

 private:
  struct Note {
    Input input;
    Term answers{};
  };

  /// `ask` fills in the input, and says whether it is worth noting. Throws RuleError if the callback threw.
  template <class Asked, class Ask>
  Note* note(Asked asked, Ask ask);

  Terms& terms_;
  std::unordered_map<std::string, Note> notes_;
  std::vector<Note*> order_;
};

}  // namespace tropism
