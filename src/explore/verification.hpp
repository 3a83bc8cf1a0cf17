// Checks every schedule of a program.
#pragma once

#include "explore/search.hpp"

namespace tropism::explore {

struct Question {
  Bounds bounds;
  bool timeouts_race = false;
  bool reduces = true;
  bool is_weakly_fair = true;
  std::function<bool(const Search&)> progress{};
};

enum class Verdict : std::uint8_t { proved, refuted, inconclusive };

struct Verification {
  Verdict verdict = Verdict::proved;
  /// For each of the program's properties. Those that the search did not get to are inconclusive.
  std::vector<Verdict> properties{};
  /// Of the checks that every program gets.
  Verdict conduct = Verdict::inconclusive;
  /// The first that was found.
  std::optional<Refutation> refutation{};
  bool is_shortest = true;
  /// Why it is inconclusive.
  std::string bound{};
  bool was_reduced = false;

  std::uint64_t states = 0;
  std::uint64_t transitions = 0;
  std::uint64_t ends = 0;
  std::uint64_t bytes = 0;
};

/// Throws InputError for a program that cannot be checked.
Verification verify(Program& program, const Question& question);

}  // namespace tropism::explore
