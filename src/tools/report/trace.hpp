// Each cycle's changes to beliefs, desires and intentions, as in the animations of Pitt's section 5.
#pragma once

#include <memory>

#include "host/console.hpp"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace tropism {

class Trace final : public Observer {
 public:
  /// The lines join the console's diagnostics.
  Trace(WorldView world, Console& console);

  void created(const Agent& agent) override;
  void cycle_began(const Agent& agent) override;
  void reading(const Agent& agent, const Mail& mail) override;
  void executing(const Agent& agent, const Intention& intention) override;
  void held(const Agent& agent, const Intention& intention, const Claim& claim) override;
  void sent(const Agent& agent, const Intention& intention, const Mail& message) override;
  void concluded(const Agent& agent, const Intention& intention, bool succeeded) override;
  void running(const Agent& agent, const Rule& rule, const Term* frame, const Intention* action) override;
  void changed(const Mind& mind, Space space, Term term, bool added) override;

 private:
  void line(const Mind& mind, std::string_view step, const std::string& text);

  WorldView world_;
  std::shared_ptr<spdlog::logger> log_;
  /// Whose heading was written last, in this cycle.
  const Mind* heading_ = nullptr;
  const Mind* cycling_ = nullptr;
};

}  // namespace tropism
