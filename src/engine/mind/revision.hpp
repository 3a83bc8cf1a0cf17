// The changes that rules make to beliefs and desires, on the mind that the solver has entered.
#pragma once

#include "engine/mind/solver.hpp"

namespace tropism {

/// Hears of each belief, desire and intention that comes or goes. The mind's clock is the age of one that comes.
class MindObserver {
 public:
  virtual void changed(const Mind& mind, Space space, Term term, bool added) = 0;

 protected:
  ~MindObserver() = default;
};

/// One conversation's hold on a belief.
struct Lease {
  Term belief;
  std::uint64_t age = 0;  // 0 if the belief was held for good already
};

class Revision {
 public:
  Revision(Solver& solver, Faults& faults)
      : solver_(solver), bindings_(solver.bindings()), terms_(bindings_.terms()), faults_(faults) {}

  void believe(Term formula);
  void disbelieve(Term pattern, Term* frame);
  /// Replaces the beliefs that differ only in the last argument.
  void set(Term belief);
  Lease lease(Term belief);
  void release(const Lease& lease);

  /// `origin` is the key of the conversation that asked for it, or 0.
  void adopt(Term formula, std::uint64_t origin);
  void drop_desires(Term pattern, Term* frame);
  /// Drops the desires that have come to hold.
  void drop_achieved() {
    if (!solver_.mind().unsettled.empty()) test_unsettled();
  }
  /// Also subscribes the desire to what decides it.
  bool is_achieved(Desire& desire);

  /// Makes the desire stand for a goal in a model, and indexes its conjuncts.
  Desire& attach(Ref<Desire> desire, Fact& goal);

  /// Calls `visit` on each fact that matches. It may remove the fact that it is given, but no other.
  template <class Visit>
  void for_each_match(Space space, Term pattern, Term* frame, Visit visit) {
    for (const Link* link = solver_.candidates(space, pattern, frame); link != nullptr;) {
      Fact& fact = *std::exchange(link, link->next)->fact;
      const Bindings::Scope scope(bindings_);
      if (bindings_.match(pattern, frame, fact.term)) visit(fact);
    }
  }

  MindObserver* observer = nullptr;

 private:
  void hold(Term belief);
  Fact& add(Relation& relation, Term belief);
  void remove(Fact& fact);
  void remove(Term belief);
  void remove_rivals(Term belief);
  void rivals_in_model(Term belief, std::vector<Term>& rivals);
  void believe_part(Term belief);
  void doubt(Term uncertainty);
  void remove_doubts(Term owner, Term formula);
  void set_literal(Term belief);
  Term with_any_value(Term belief);
  void drop(Desire& desire);
  void note_cost(Desire& desire, std::int64_t steps);
  void test_unsettled();
  void note(Space space, Term term, bool added) const {
    if (observer != nullptr) observer->changed(solver_.mind(), space, term, added);
  }

  // model_revision.cpp
  void believe_of(Term owner, Term formula);
  void disbelieve_of(Term pattern);
  std::vector<Term> make_room(Term owner, Term formula, Term beliefs);
  void adopt_for(Term goal);
  void contract(Term owner, Term formula, Term kept);
  std::vector<Term> beliefs_to_give_up(Term owner, Term formula, Term kept);
  bool is_contradictory(Term owner, Term formula);
  bool denies_defeated_default(Term owner, Term formula);
  void restore_consistency(Term owner, Term changed, Term kept);
  void drop_achieved_goals(std::size_t settled);

  Solver& solver_;
  Bindings& bindings_;
  Terms& terms_;
  Faults& faults_;
};

}  // namespace tropism
