// A system as the tools see it. Nothing here changes what the system will do.
#pragma once

#include <ranges>

#include "engine/runtime/world.hpp"

namespace tropism {

class WorldView {
 public:
  explicit WorldView(World& world) : world_(&world) {}

  [[nodiscard]] const Program& program() const { return world_->program; }
  [[nodiscard]] std::uint64_t round() const { return world_->round; }
  [[nodiscard]] std::int64_t now() const { return world_->clock.now; }
  [[nodiscard]] const Tally& tally() const { return world_->recorder.tally; }
  [[nodiscard]] const Lapses& lapses() const { return world_->lapses; }
  /// In order of creation.
  [[nodiscard]] auto agents() const {
    return world_->agents.since(0) |
           std::views::transform([](const auto& agent) -> const Agent* { return agent.get(); });
  }
  [[nodiscard]] const Agent* find(Term name) const { return world_->find(name); }
  [[nodiscard]] const Mailbox& in_transit() const { return world_->in_transit; }
  [[nodiscard]] const Arbiter& arbiter() const { return world_->arbiter; }
  /// An own action, or a speech act with its protocol.
  [[nodiscard]] Term act_of(const Intention& intention) const { return world_->mirrors.act(intention); }
  /// Null on one machine.
  [[nodiscard]] const Placement* placement() const { return program().placement ? &*program().placement : nullptr; }
  /// Only in a cluster.
  [[nodiscard]] const std::string& node_of(const Agent& agent) const { return placement()->nodes[agent.node]; }

  // Scratch room, in which to try a condition on the mind that was last entered.
  [[nodiscard]] Solver& solver() const { return world_->solver; }
  [[nodiscard]] Bindings& bindings() const { return world_->bindings; }
  void enter(const Agent& agent) const { world_->solver.enter(*world_->agents[agent.index]); }

  /// Calls `visit` with the frame at each solution of a query, while it returns true. Throws RuleError.
  template <class Visit>
  void ask(const Agent& agent, const Rule& query, Visit visit) const {
    enter(agent);
    const Bindings::Scope scope(bindings());
    Term* frame = bindings().frame(query.frame_size);
    bindings().reset_work();
    if (!bindings().match(query.head.agent, frame, agent.name)) return;
    world_->mirrors.extend(*world_->agents[agent.index], query.outline->reads);
    solver().all(query.condition, frame, [&] { return visit(frame); });
  }

 private:
  World* world_;
};

}  // namespace tropism
