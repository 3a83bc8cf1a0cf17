// Checks every schedule of a program.
#pragma once

#include "tools/verify/schedule.hpp"
#include "tools/verify/search.hpp"

namespace tropism::verify {

struct Question {
  Bounds bounds;
  bool timeouts_race = false;
  bool reduces = true;
  bool is_weakly_fair = true;
  Liberties liberties{};
  /// The properties and fairness constraints that are known to be vacuous.
  std::set<const Property*> vacuous{};
  std::function<bool(const Search&)> progress{};
};

/// From best to worst.
enum class Verdict : std::uint8_t { proved, inconclusive, vacuous, refuted };

struct Counterexample {
  Refutation::Kind kind;
  /// What went wrong, or the property's name.
  std::string reason;
  Schedule schedule;
  bool is_shortest;
};

struct Verification {
  Verdict verdict = Verdict::proved;
  /// For each of the program's properties. Those that the search did not get to are inconclusive.
  std::vector<Verdict> properties{};
  /// Of the checks that every program gets.
  Verdict conduct = Verdict::inconclusive;
  /// The first that was found.
  std::optional<Counterexample> counterexample{};
  /// Why something is inconclusive.
  std::string doubt{};
  /// The properties that speak of an agent which some rule could spawn, but none does, with that part of each.
  std::vector<std::pair<const Property*, const Rule*>> unborn{};
  bool was_reduced = false;
  bool rests_on_fairness = false;
  /// By performative, what the outside parties have said.
  std::map<std::string, std::set<std::string>> contents{};

  std::uint64_t states = 0;
  std::uint64_t transitions = 0;
  std::uint64_t ends = 0;
  std::uint64_t bytes = 0;
};

/// Throws InputError for a program that cannot be checked.
void require_checkable(const Program& program);
Verification verify(Program& program, const Question& question);

}  // namespace tropism::verify
