#include "mind/derivation.hpp"

#include "mind/agenda.hpp"

namespace tropism {
namespace {

/// A join that needs more than this would fill the memory as a tree.
constexpr std::uint64_t most_matches_at_once = 5'000'000;

struct Scan final : Branch {
  Scan(Match& match, std::uint64_t its_order, const Suspension& its_suspension, std::span<const Term> its_scratch)
      : Branch(&match, its_order),
        derivation(match.derivation),
        suspension(its_suspension),
        scratch(its_scratch.data(), its_scratch.data() + its_scratch.size()) {}

  void changed(Fact& fact, bool added) override {
    if (added) new Match(derivation, this, &fact);  // It joins the tree, which owns it.
  }

  void mark(Terms& terms) const override {
    terms.mark(suspension.pattern);
    for (const Term cell : scratch) terms.mark(cell);
    Branch::mark(terms);
  }

  Derivation& derivation;
  Suspension suspension;
  ThinVector<Term> scratch;
};

/// Grows the children of one match.
class Grower final : public Explorer {
 public:
  Grower(Bindings& bindings, Match& match, std::optional<RuleError>& error)
      : bindings_(bindings), match_(match), error_(error) {}

  Reader& suspended(const Suspension& suspension) override {
    return *new Scan(match_, found_++, suspension, bindings_.scratch());
  }

  void solved(Term* frame, const Fact* desire, const Fact* message) override {
    const Derivation& derivation = match_.derivation;
    Instance::Values values;
    for (const std::uint32_t slot : derivation.trigger.named) values.push_back(bindings_.settled(frame[slot]));
    Instance& instance = derivation.agenda.instance(derivation.position, values,
                                                    desire == nullptr ? nullptr : static_cast<Desire*>(desire->owner),
                                                    message == nullptr ? 0 : message->detail);
    if (message != nullptr) instance.newest_message = std::max(instance.newest_message, message->rank);
    if (may_suspend || !instance.holds() || message != nullptr) new Solution(match_, found_++, instance);
  }

  Reader& whole() override { return match_.derivation.root; }

  void failed(const RuleError& error, bool at_limit) override {
    if (!error_) error_ = error;
    met_limit = at_limit;
  }

  bool met_limit = false;

 private:
  Bindings& bindings_;
  Match& match_;
  std::optional<RuleError>& error_;
  std::uint64_t found_ = 0;
};

std::size_t depth_of(const Twig* branch) {
  std::size_t depth = 0;
  for (; branch != nullptr; branch = branch->parent) ++depth;
  return depth;
}

}  // namespace

Twig::Twig(Branch* its_parent, std::uint64_t its_order) : parent(its_parent), order(its_order) {
  if (parent != nullptr) parent->children.push_back(*this);
}

void Branch::mark(Terms& terms) const {
  for (const Twig& child : children) child.mark(terms);
}

bool precedes(const Twig& first, const Twig& second) {
  const Twig* left = &first;
  const Twig* right = &second;
  std::size_t left_depth = depth_of(left);
  std::size_t right_depth = depth_of(right);
  for (; left_depth > right_depth; --left_depth) left = left->parent;
  for (; right_depth > left_depth; --right_depth) right = right->parent;
  while (left->parent != right->parent) {
    left = left->parent;
    right = right->parent;
  }
  return left->order < right->order;
}

Match::Match(Derivation& its_derivation, Branch* scan, Fact* its_fact)
    : Branch(scan, its_fact == nullptr ? 0 : its_fact->rank), derivation(its_derivation), fact(its_fact) {
  ++derivation.grown;
  if (fact != nullptr) fact->dependents.push_back(*this);
  spoil();
}

void Match::spoil() {
  if (Hook<Match>::is_linked()) return;
  derivation.spoilt.push_back(*this);
  derivation.agenda.note_spoilt(derivation);
}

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
    : agenda(its_agenda), trigger(its_trigger), position(its_position), root(*this, nullptr, nullptr) {}

void Derivation::search_again(Solver& solver, Faults& faults) {
  if (!run_spoilt(solver) || faulted) return;
  // Which error comes first must not depend on the order of past changes, or a resumed run could report another.
  root.spoil();
  if (const auto error = run_spoilt(solver)) {
    faulted = true;
    faults.rule_error(solver.mind(), trigger, *error);
  }
}

std::optional<RuleError> Derivation::run_spoilt(Solver& solver) {
  // All pruning comes first, so that no match runs under a stale ancestor.
  for (Match& match : spoilt) match.prune();
  grown = 0;
  std::optional<RuleError> error;
  while (!spoilt.empty()) {
    Match& match = spoilt.front();
    spoilt.pop_front();
    match.unwatch();
    Grower grower(solver.bindings(), match, error);
    grower.may_suspend = !in_one_piece;
    if (&match == &root) {
      solver.explore(trigger, match, grower);
    } else {
      const auto& scan = static_cast<const Scan&>(*match.parent);
      solver.resume(scan.suspension, scan.scratch, *match.fact, match, grower);
      if (match.children.empty() && !match.is_watching()) delete &match;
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
