// The site of the sandbox, which has only one agent alive and so cannot answer for the whole system.
#pragma once

#include <functional>

#include "engine/runtime/scheduled_site.hpp"

namespace tropism::verify {

/// The numbers for an agent's next conversations, in place of its own count.
struct Numbering {
  std::vector<std::uint64_t> spare;
  std::size_t taken = 0;

  /// Past the spare ones, any that cannot be in use.
  std::uint64_t take() { return ++taken <= spare.size() ? spare[taken - 1] : (std::uint64_t{1} << 30U) + taken; }
};

class CheckerSite final : public ScheduledSite {
 public:
  using ScheduledSite::ScheduledSite;

  std::uint64_t number_for(const Agent& initiator) override {
    return numbering != nullptr ? numbering->take() : ScheduledSite::number_for(initiator);
  }
  bool knows(Agent& /*sender*/, Term formula) override {
    note_need(formula);
    return true;
  }

  Numbering* numbering = nullptr;
  /// Hears of each `knows(F)`, which is judged later.
  std::function<void(Term formula)> note_need;
};

}  // namespace tropism::verify
