// A trigger's search tree, kept between cycles and mended where facts change.
//
// A Scan is a goal that goes through facts, with the search's state saved. Under it is a Match for each fact: the
// stretch of search from that fact to the next scans and solutions. A new fact adds one Match; a lost fact takes its
// Matches with it; and a Match whose other lookups (under `not`, say) change is run again. Nothing else is redone.
#pragma once

#include <optional>

#include "mind/solver.hpp"

namespace tropism {

class Agenda;
struct Instance;
struct Derivation;

struct Branch;

/// A place in the tree.
struct Twig : Hook<Twig>, Pooled {
  Twig(Branch* its_parent, std::uint64_t its_order);
  Twig(const Twig&) = delete;
  Twig& operator=(const Twig&) = delete;
  virtual ~Twig() = default;
  virtual void mark(Terms& /*terms*/) const {}

  Branch* parent;
  /// Among its siblings, in the order that a search would come to them.
  std::uint64_t order;
};

/// Whether a search would come to one before the other.
bool precedes(const Twig& first, const Twig& second);

struct Branch : Twig, Reader {
  using Twig::Twig;
  ~Branch() override { prune(); }
  void prune() {
    while (!children.empty()) delete &children.front();
  }
  void mark(Terms& terms) const override;

  List<Twig, Twig> children;
};

struct Match final : Branch, Dependent, Hook<Match> {
  Match(Derivation& its_derivation, Branch* scan, Fact* its_fact);
  void changed(Fact& /*fact*/, bool /*added*/) override { spoil(); }
  void spoil();

  Derivation& derivation;
  Fact* fact;
};

struct Solution final : Twig, Hook<Instance> {
  Solution(Branch& match, std::uint64_t its_order, Instance& its_instance);
  ~Solution() override;

  Instance& instance;
};

struct Derivation : Pooled {
  Derivation(Agenda& its_agenda, const Rule& its_trigger, std::uint32_t its_position);

  /// Brings the tree up to date. The first rule error that it ever meets goes to `faults`.
  void mend(Solver& solver, Faults& faults) {
    if (!spoilt.empty()) search_again(solver, faults);
  }

  Agenda& agenda;
  const Rule& trigger;
  std::uint32_t position;
  bool listed = false;  // with the agenda, as having spoilt matches
  bool faulted = false;
  /// Each match has an allowance of work. Once one runs away, the search is made whole, with a single allowance.
  bool in_one_piece = false;
  /// Matches made since the last mending began.
  std::uint64_t grown = 0;
  List<Match, Match> spoilt;
  Match root;

 private:
  void search_again(Solver& solver, Faults& faults);
  std::optional<RuleError> run_spoilt(Solver& solver);
};

}  // namespace tropism
