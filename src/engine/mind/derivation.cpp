#include "engine/mind/derivation.hpp"

#include "engine/mind/kept_tables.hpp"

namespace tropism {
namespace {

class InstanceGrower final : public Grower {
 public:
  InstanceGrower(Bindings& its_bindings, Match& its_match, Derivation& derivation, std::optional<RuleError>& error)
      : Grower(its_bindings, its_match), derivation_(derivation), error_(error) {
    may_suspend = !derivation.in_one_piece;
    keeps_aggregates = derivation.aggregates != nullptr;
    tables = derivation.runs_tasks_of != nullptr ? derivation.runs_tasks_of : derivation.kept_tables();
  }

  void needs_task(Term table, Term task) override { new Solution(&match, found++, tables->task(table, task)); }

  void solved(Term* frame, const Fact* desire, const Fact* message) override {
    Instance::Values values;
    for (const std::uint32_t slot : derivation_.trigger.named) values.push_back(bindings.settled(frame[slot]));
    Instance& instance = derivation_.keeper.instance(derivation_.position, values,
                                                     desire == nullptr ? nullptr : static_cast<Desire*>(desire->owner),
                                                     message == nullptr ? 0 : message->detail);
    if (message != nullptr) instance.newest_message = std::max(instance.newest_message, message->rank);
    if (may_suspend || !instance.holds() || message != nullptr) new Solution(&match, found++, instance);
  }

  void failed(const RuleError& error, bool at_limit) override {
    if (!error_) error_ = error;
    met_limit = at_limit;
  }

  Term recall(const Goal& goal, Term* frame) override {
    return derivation_.aggregates->recall(bindings, goal, frame, match);
  }

  void was_costly(const Goal& goal, Term* frame, std::int64_t steps, bool cut_short) override {
    if (!derivation_.aggregates) derivation_.aggregates = std::make_unique<Aggregates>(derivation_);
    derivation_.aggregates->note(bindings, goal, frame, match, steps, cut_short);
  }

  bool met_limit = false;

 private:
  Derivation& derivation_;
  std::optional<RuleError>& error_;
};

}  // namespace

struct Derivation::Tabling : Pooled {
  /// What the plain way has taken in all, and how much that must be before tables are kept.
  std::int64_t steps = 0;
  std::int64_t enough = 0;
  std::unique_ptr<KeptTables> kept;
};

KeptTables* Derivation::kept_tables() const { return tables ? tables->kept.get() : nullptr; }

Derivation::~Derivation() { cut_down(); }

Derivation::Derivation(Keeper& its_keeper, const Rule& its_trigger, std::uint32_t its_position)
    : keeper(its_keeper), trigger(its_trigger), position(its_position) {
  root.spoil();
}

/// Its matches read its aggregates and tables, so they go first.
void Derivation::cut_down() {
  root.prune();
  root.unwatch();
  spoilt.clear();
  aggregates.reset();
  if (tables) tables->kept.reset();
}

void Derivation::drop_tables() {
  root.prune();
  tables->kept.reset();
  root.spoil();
}

void Derivation::mend_parts(Solver& solver) {
  if (aggregates) aggregates->mend(solver);
  if (KeptTables* kept = kept_tables(); kept != nullptr && (in_one_piece || !kept->mend(solver))) drop_tables();
}

void Derivation::note_table_steps(Solver& solver, std::int64_t steps) {
  if (!tables) tables = std::make_unique<Tabling>();
  tables->steps += steps;
  tables->enough = std::max(tables->enough, 3 * steps);
  if (tables->steps < tables->enough) return;
  tables->enough = 2 * tables->steps;
  tables->kept = std::make_unique<KeptTables>(solver, *this, tables->steps);
  root.spoil();
}

void Derivation::mark(Terms& terms) const {
  root.mark(terms);
  if (aggregates) aggregates->mark(terms);
  if (const KeptTables* kept = kept_tables()) kept->mark(terms);
}

bool Derivation::search_again(Solver& solver, Faults& faults, std::int64_t allowance) {
  do {
    std::int64_t table_steps = 0;
    if (run_spoilt(solver, allowance, table_steps) && !faulted) {
      // Which error comes first must not depend on the order of past changes, or a resumed run could report another.
      kept_tables() != nullptr ? drop_tables() : root.spoil();
      if (const auto error = run_spoilt(solver, any_steps, table_steps)) {
        faulted = true;
        faults.rule_error(solver.mind(), trigger, *error);
      }
    }
    if (!spoilt.empty()) return false;
    if (table_steps > 0) note_table_steps(solver, table_steps);
    if (!aggregates && !tables) return true;
    if (aggregates) aggregates->drop_unread();
    // The search may have planted aggregates, or asked for tasks.
    mend_parts(solver);
  } while (!spoilt.empty());
  if (KeptTables* kept = kept_tables()) kept->is_trusted = true;
  return true;
}

std::optional<RuleError> Derivation::run_spoilt(Solver& solver, std::int64_t allowance, std::int64_t& table_steps) {
  begin_mending();
  std::optional<RuleError> error;
  std::int64_t steps = 0;
  // An error that is yet to be reported would be forgotten if it broke off.
  while (!spoilt.empty() && (steps + static_cast<std::int64_t>(grown) <= allowance || (error && !faulted))) {
    const bool has_run_before = spoilt.front().is_watching();
    Match& match = take_spoilt();
    InstanceGrower grower(solver.bindings(), match, *this, error);
    if (&match == &root) {
      solver.explore(trigger.condition, trigger.frame_size, keeper.given, match, grower);
    } else {
      regrow(solver, match, grower);
    }
    const bool wants_tables = grower.table_steps >= few_steps && has_run_before && may_keep_tables && !in_one_piece;
    (wants_tables ? table_steps : steps) += max_work - solver.bindings().work_left();
    if ((grower.met_limit || grown > most_matches_at_once) && !std::exchange(in_one_piece, true)) {
      root.prune();
      root.spoil();
      error.reset();
    }
  }
  if (steps += static_cast<std::int64_t>(grown); steps >= few_steps) {
    cost += steps;
  } else if (cost > 0) {
    cost -= steps_a_row;
  }
  return error;
}

}  // namespace tropism
