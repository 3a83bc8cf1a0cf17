// Why a rule did not fire.
#pragma once

#include <string>
#include <vector>

#include "tools/history/moment.hpp"

namespace tropism {

struct Finding {
  enum class Kind : std::uint8_t { goal_failed, already_fired, held_back, due, ran, never_matched, stopped };

  Kind kind;
  /// One sentence.
  std::string text;
  /// Of the goal, if one failed.
  std::string place;
};

struct Verdict {
  std::string rule;
  std::string place;
  std::vector<Finding> findings;
};

/// One verdict for each of the agent's triggers, tropisms and actions of that name. Throws InputError if it has none.
std::vector<Verdict> why_not(Archive& archive, const std::string& agent, const std::string& rule, When when);

}  // namespace tropism
