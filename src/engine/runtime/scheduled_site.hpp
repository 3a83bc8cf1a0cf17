// One agent steps at a time, when an input says so: for `verify`, and for the counter-examples that it stores.
#pragma once

#include "engine/runtime/local_site.hpp"

namespace tropism {

class ScheduledSite : public LocalSite {
 public:
  using LocalSite::LocalSite;

  void hand(Agent& receiver, std::unique_ptr<Mail> mail) override;
  void admit(Claim& claim, bool may_lag) override { LocalSite::admit(claim, may_lag || !opens_at_once); }
  [[nodiscard]] bool is_scheduled() const override { return true; }
  [[nodiscard]] bool ticks_apart() const override { return true; }
  void heed(const Input& input) override;
  // The model checker keeps the lines and gives the numbers.
  [[nodiscard]] bool could_have(const Claim& /*claim*/) const override { return true; }
  [[nodiscard]] bool could_have_numbered(const Conversation& /*conversation*/) const override { return true; }

  /// One cycle, in which the agent reads the mail at this place, or none. What it sends is left in transit.
  void step(Agent& agent, std::optional<std::size_t> mail);

  /// An exclusive conversation that has no rival may begin without being held first.
  bool opens_at_once = false;

 private:
  void route(std::unique_ptr<Mail> mail) override;
};

}  // namespace tropism
