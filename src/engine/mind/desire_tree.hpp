// A search tree for a desire that is costly to test. While the tree has no solution, the desire does not hold.
#pragma once

#include <deque>

#include "engine/mind/derivation.hpp"

namespace tropism {

class DesireTree final : Keeper, Faults, public Pooled {
 public:
  DesireTree(Desire& desire, bool is_classical);
  DesireTree(const DesireTree&) = delete;
  DesireTree& operator=(const DesireTree&) = delete;
  ~DesireTree() {
    is_busy_ = true;
    derivation_.cut_down();
  }

  /// False also if it meets a rule error, reads the time or needs more steps than that: the plain test must then
  /// decide.
  bool rules_out(Solver& solver, std::int64_t allowance);
  void mark(Terms& terms) const { derivation_.mark(terms); }

 private:
  Instance& instance(std::uint32_t /*trigger*/, const Instance::Values& /*values*/, Desire* /*desire*/,
                     std::uint64_t /*conversation*/) override {
    return instance_;
  }
  void note_spoilt(const Derivation& /*derivation*/) override;
  void gained(Instance& /*instance*/) override {}
  void lost(Instance& /*instance*/) override {}
  void rule_error(Mind& /*mind*/, const Rule& /*rule*/, const RuleError& /*error*/) override {}

  const Goal* goals_for(Term formula, const Goal* next, bool is_classical);
  Goal& add(Goal::Op op, const Goal* next);

  Desire& desire_;
  /// It is being made, mended or cut down, so the desire need not hear of changes.
  bool is_busy_ = true;
  std::deque<Goal> goals_;
  Rule rule_;
  Instance instance_{*this, 0, {}, nullptr, 0};
  Derivation derivation_{*this, rule_, 0};
};

}  // namespace tropism
