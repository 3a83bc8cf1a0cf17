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

struct Branch : Reader, Hook<Branch>, Pooled {
  Branch(Branch* its_parent, std::uint64_t its_order);
  ~Branch() override { prune(); }
  void prune() {
    while (!children.empty()) delete &children.front();
  }
  virtual void mark(Terms& terms) const;

  Branch* parent;
  /// Among its siblings, in the order that a search would come to them.
  std::uint64_t order;
  List<Branch, Branch> children;
};

/// Whether a search would come to one before the other.
bool precedes(const Branch& first, const Branch& second);

struct Match final : Branch, Dependent, Hook<Match> {
  Match(Derivation& its_derivation, Branch* scan, Fact* its_fact);
  void changed(Fact& /*fact*/, bool /*added*/) override { spoil(); }
  void spoil();

  Derivation& derivation;
  Fact* fact;
};

struct Solution final : Branch, Hook<Instance> {
  Solution(Branch& match, std::uint64_t its_order, Instance& its_instance);
  ~Solution() override;
  void changed(Fact& /*fact*/, bool /*added*/) override {}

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
  List<Match, Match> spoilt;
  Match root;

 private:
  void search_again(Solver& solver, Faults& faults);
  std::optional<RuleError> run_spoilt(Solver& solver);
};

}  // namespace tropism
