// A condition's search tree, whose solutions uphold its instances.
#pragma once

#include <limits>
#include <optional>

#include "engine/mind/aggregates.hpp"
#include "engine/mind/instance.hpp"

namespace tropism {

class Derivation : public Tree {
 public:
  static constexpr std::int64_t any_steps = std::numeric_limits<std::int64_t>::max() / 2;
  /// A mending that takes fewer is cheap.
  static constexpr std::int64_t few_steps = 64;
  /// About what a join takes to list one fact.
  static constexpr std::int64_t steps_a_row = 8;

  Derivation(Keeper& its_keeper, const Rule& its_trigger, std::uint32_t its_position);
  ~Derivation() override;

  /// Brings the tree up to date, unless that takes more steps than it is allowed. The first rule error that it ever
  /// meets goes to `faults`.
  bool mend(Solver& solver, Faults& faults, std::int64_t allowance = any_steps) {
    if (aggregates || tables) [[unlikely]] {
      mend_parts(solver);
    }
    return spoilt.empty() || search_again(solver, faults, allowance);
  }
  /// It has no solutions and hears of nothing, until its root is spoilt.
  void cut_down();
  /// Goes back to solving tabled calls the plain way, which gives their answers in order. It will then need mending.
  void drop_tables();
  void mark(Terms& terms) const;

  Keeper& keeper;
  const Rule& trigger;
  std::uint32_t position;
  bool faulted = false;
  /// Each match has an allowance of work. Once one runs away, the search is made whole, with a single allowance.
  bool in_one_piece = false;
  /// False if its solutions must always be in order.
  bool may_keep_tables = true;
  /// The steps of its costly mendings, less what a join would have added to the cheap ones since.
  std::int64_t cost = 0;
  /// Null until one has proved costly.
  std::unique_ptr<Aggregates> aggregates;
  /// Null until tabled calls have proved costly.
  struct Tabling;
  std::unique_ptr<Tabling> tables;
  /// If this is their own tree.
  KeptTables* runs_tasks_of = nullptr;

  /// Null if it has none now.
  [[nodiscard]] KeptTables* kept_tables() const;

 private:
  void enlist() override { keeper.note_spoilt(*this); }
  void mend_parts(Solver& solver);
  void note_table_steps(Solver& solver, std::int64_t steps);
  bool search_again(Solver& solver, Faults& faults, std::int64_t allowance);
  /// Adds to `table_steps` what kept tables could save.
  std::optional<RuleError> run_spoilt(Solver& solver, std::int64_t allowance, std::int64_t& table_steps);
};

}  // namespace tropism
