#include "engine/mind/derivation.hpp"

#include "engine/mind/agenda.hpp"

namespace tropism {
namespace {

class InstanceGrower final : public Grower {
 public:
  InstanceGrower(Bindings& its_bindings, Match& its_match, Derivation& derivation, std::optional<RuleError>& error)
      : Grower(its_bindings, its_match), derivation_(derivation), error_(error) {
    may_suspend = !derivation.in_one_piece;
    keeps_aggregates = derivation.aggregates != nullptr;
  }

  void solved(Term* frame, const Fact* desire, const Fact* message) override {
    Instance::Values values;
    for (const std::uint32_t slot : derivation_.trigger.named) values.push_back(bindings.settled(frame[slot]));
    Instance& instance = derivation_.agenda.instance(derivation_.position, values,
                                                     desire == nullptr ? nullptr : static_cast<Desire*>(desire->owner),
                                                     message == nullptr ? 0 : message->detail);
    if (message != nullptr) instance.newest_message = std::max(instance.newest_message, message->rank);
    if (may_suspend || !instance.holds() || message != nullptr) new Solution(match, found++, instance);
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

Solution::Solution(Branch& match, std::uint64_t its_order, Instance& its_instance)
    : Twig(&match, its_order), instance(its_instance) {
  instance.solutions.push_back(*this);
  instance.agenda.note_holding(instance);
}

Solution::~Solution() {
  Hook<Instance>::unlink();
  if (instance.solutions.empty()) instance.agenda.note_lapsed(instance);
}

Derivation::Derivation(Agenda& its_agenda, const Rule& its_trigger, std::uint32_t its_position)
    : agenda(its_agenda), trigger(its_trigger), position(its_position) {
  root.spoil();
}

/// Its matches read its aggregates, so they go first.
Derivation::~Derivation() {
  root.prune();
  root.unwatch();
}

void Derivation::enlist() { agenda.note_spoilt(*this); }

void Derivation::search_again(Solver& solver, Faults& faults) {
  if (run_spoilt(solver) && !faulted) {
    // Which error comes first must not depend on the order of past changes, or a resumed run could report another.
    root.spoil();
    if (const auto error = run_spoilt(solver)) {
      faulted = true;
      faults.rule_error(solver.mind(), trigger, *error);
    }
  }
  if (!aggregates) return;
  aggregates->drop_unread();
  // The search may have planted some.
  mend(solver, faults);
}

std::optional<RuleError> Derivation::run_spoilt(Solver& solver) {
  begin_mending();
  std::optional<RuleError> error;
  while (!spoilt.empty()) {
    Match& match = take_spoilt();
    InstanceGrower grower(solver.bindings(), match, *this, error);
    if (&match == &root) {
      solver.explore(trigger.condition, trigger.frame_size, agenda.given, match, grower);
    } else {
      regrow(solver, match, grower);
    }
    if ((grower.met_limit || grown > most_matches_at_once) && !std::exchange(in_one_piece, true)) {
      root.prune();
      root.spoil();
      error.reset();
    }
  }
  return error;
}

}  // namespace tropism
