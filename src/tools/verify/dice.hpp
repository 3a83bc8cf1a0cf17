// `random` as a free choice. A step is run again and again, until it has had every sequence of values.
#pragma once

#include <string>

#include "engine/mind/solver.hpp"

namespace tropism::verify {

struct Draw {
  Term agent;
  Term value;
};

class Dice final : public Chance {
 public:
  static constexpr std::uint64_t widest_range = 10'000;
  static constexpr std::uint64_t most_outcomes = 100'000;

  /// The seed picks the few values that are tried where there are too many.
  Dice(Terms& terms, std::uint64_t seed) : terms_(terms), seed_(seed) {}

  /// Calls `attempt` once for each sequence of values that it can draw.
  template <class Attempt>
  void for_each_outcome(Attempt attempt) {
    choices_.clear();
    outcomes_ = 0;
    do {
      drawn_.clear();
      is_rolling = true;
      attempt();
      is_rolling = false;
    } while (advance());
  }
  /// In this attempt.
  [[nodiscard]] const std::vector<Draw>& drawn() const { return drawn_; }

  Term draw(const Mind& mind, Term low, Term high) override;

  /// Otherwise it is a question about a state that draws, and no step.
  bool is_rolling = false;
  /// Which values were not tried, if any, in words.
  std::string shortfall;

 private:
  struct Choice {
    std::uint64_t taken;
    std::uint64_t count;
  };

  std::uint64_t choose(std::uint64_t count);
  /// One of a few numbers from 0 to `last`: both ends, and the rest evenly spread.
  std::uint64_t sample(std::uint64_t last);
  bool advance();

  Terms& terms_;
  std::uint64_t seed_;
  std::vector<Choice> choices_;
  std::vector<Draw> drawn_;
  std::uint64_t outcomes_ = 0;
};

}  // namespace tropism::verify
