// A path through the model, in terms that a real run can follow.
#pragma once

#include "tools/verify/model.hpp"

namespace tropism::verify {

struct Turn {
  Actor actor;
  /// On the run's clock. Time itself goes at least to the next deadline.
  std::int64_t time = 0;
  bool at_once = false;
  /// Otherwise the next turn is in the same round, and mail is delivered after both.
  bool ends_round = false;
  std::optional<Saying> saying{};
  /// The agents to whom it sends anything, once for each item.
  std::vector<Id> receivers{};
};

struct Schedule {
  std::vector<Turn> turns{};
  /// From this turn on, it repeats for ever.
  std::optional<std::size_t> loop{};
  /// It stops at a moment within its last turn.
  bool ends_mid_step = false;
  /// The settings that fix its random numbers.
  std::vector<std::string> draws{};
};

Schedule schedule_of(Model& model, const Path& path);

}  // namespace tropism::verify
