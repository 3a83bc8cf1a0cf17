// A trigger's search tree, whose solutions uphold its instances.
#pragma once

#include <optional>

#include "engine/mind/aggregates.hpp"

namespace tropism {

class Agenda;
struct Instance;

struct Solution final : Twig, Hook<Instance> {
  Solution(Branch& match, std::uint64_t its_order, Instance& its_instance);
  ~Solution() override;

  Instance& instance;
};

class Derivation final : public Tree {
 public:
  Derivation(Agenda& its_agenda, const Rule& its_trigger, std::uint32_t its_position);
  ~Derivation() override;

  /// Brings the tree up to date. The first rule error that it ever meets goes to `faults`.
  void mend(Solver& solver, Faults& faults) {
    if (aggregates) [[unlikely]] {
      aggregates->mend(solver);
    }
    if (!spoilt.empty()) search_again(solver, faults);
  }

  Agenda& agenda;
  const Rule& trigger;
  std::uint32_t position;
  bool faulted = false;
  /// Each match has an allowance of work. Once one runs away, the search is made whole, with a single allowance.
  bool in_one_piece = false;
  /// Null until one has proved costly.
  std::unique_ptr<Aggregates> aggregates;

 private:
  void enlist() override;
  void search_again(Solver& solver, Faults& faults);
  std::optional<RuleError> run_spoilt(Solver& solver);
};

}  // namespace tropism
