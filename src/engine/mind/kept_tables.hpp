// The answers to one condition's tabled calls, kept as facts and mended where beliefs change.
//
// One tree runs all *tasks*. A task is a call whose solutions give answers to some table: the table's own call, or one
// that stands last in a rule. A call that stands elsewhere asks for a task, and goes through the answers like any other
// facts, so new answers are followed up once each. A task or an answer stays while it has a solution that rests only on
// older ones. Otherwise it is taken out, with all that rests on it, and put back if it then still has a solution.
//
// The answers are not in the order in which `Solver::complete` would find them.
#pragma once

#include "engine/mind/derivation.hpp"

namespace tropism {

class KeptTables final : public Keeper, Faults, public Pooled {
 public:
  /// It gives up if it comes to more tasks and answers than `allowance` before `is_trusted` is set.
  KeptTables(Solver& solver, Tree& owner, std::int64_t allowance);
  KeptTables(const KeptTables&) = delete;
  KeptTables& operator=(const KeptTables&) = delete;
  /// The owner's tree must be gone by now.
  ~KeptTables();

  /// Tells its facts from those of others.
  [[nodiscard]] Term name() const { return given_.back(); }
  Instance& task(Term table, Term call);
  /// False if it has met a rule error, or anything else that only the plain way can judge.
  bool mend(Solver& solver);
  void give_up() { has_given_up_ = true; }
  void mark(Terms& terms) const;

  bool is_trusted = false;

 private:
  struct Derived final : Instance {
    using Instance::Instance;

    Fact* fact = nullptr;
    bool is_pending = false;
  };

  Instance& instance(std::uint32_t is_task, const Instance::Values& values, Desire* desire,
                     std::uint64_t conversation) override;
  void note_spoilt(const Derivation& /*derivation*/) override { owner_.wake(); }
  void gained(Instance& instance) override;
  void lost(Instance& instance) override;
  void rule_error(Mind& /*mind*/, const Rule& /*rule*/, const RuleError& /*error*/) override { give_up(); }

  [[nodiscard]] bool is_well_founded(const Derived& derived) const;
  void take_out_unfounded();
  void put_in_pending();

  Terms& terms_;
  Facts& facts_;
  const TableParts& parts_;
  Tree& owner_;
  std::int64_t allowance_;
  std::array<Term, TableParts::name + 1> given_;
  KeyMap<Derived*> all_;
  /// Those that are facts, and have lost a solution.
  List<Instance, Agenda> weakened_;
  /// Those that are no facts.
  std::vector<Derived*> pending_;
  std::uint64_t ranks_ = 0;
  bool has_given_up_ = false;
  Derivation derivation_;
};

}  // namespace tropism
