// Classical consequence in the model of another agent, for what models.cpp cannot see at a glance.
//
// model_logic.cpp has the steps of a search, which find ground questions, and model_questions.cpp answers those.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/mind/model_formulas.hpp"
#include "engine/mind/solver.hpp"

namespace tropism {

class ModelLogic {
 public:
  ModelLogic(Solver& solver, const Goal* solved, const Goal* proceed);

  /// False if every model has only ever held literals. The reader will hear when that changes.
  bool has_formulas() {
    Relation& mentions = index().mentions;
    if (!mentions.has_had_facts && solver_.reader_ != nullptr)
      Facts::await_first(solver_.explorer_ != nullptr ? solver_.explorer_->whole() : *solver_.reader_, mentions);
    return mentions.has_had_facts;
  }
  /// Whether `solve` is needed for this formula, which is no conjunction.
  bool applies(Term world, Term formula) {
    if (!solver_.mind_->rules.is_classical || formula.is_variable()) return false;
    return is_compound(formula) || (world == terms_.nil() ? has_formulas() || ignores_rules : has_formulas(world));
  }
  /// As `is_compound_formula`, where there may be variables. The first edition had no such formulas.
  bool is_compound(Term formula) {
    if (formula.sense() == Sense::complement && !formula.is_ground()) formula = denial(denial(formula));
    return is_compound_formula(formula) && solver_.mind_->rules.is_classical;
  }
  const Goal* solve(const Goal* goal, Term*& frame, Term owner, Term world, Term formula);
  /// Goes on with the instances of a literal or a disjunction that follow, but not plainly.
  const Goal* by_formulas(const Goal* goal, Term*& frame, Term owner, Term world, Term formula);
  /// `lead` is the literal by which it was found, or `[]`.
  bool follows_newly(Term owner, Term world, Term formula, Term lead);

  /// The literals of the owner's formulas that may come to follow when one that matches the pattern is made false.
  std::vector<Term> literals_beside(Term owner, Term pattern);

  /// While this is set, only what is stored counts.
  bool ignores_rules = false;

 private:
  class Question;
  enum class Derived : std::uint8_t { asked, asked_again, no, yes };

  ModelFormulas& index() {
    std::unique_ptr<Reader>& kept = solver_.mind_->model_formulas;
    if (!kept) [[unlikely]] {
      kept = std::make_unique<ModelFormulas>(*solver_.mind_, terms_, symbols_);
    }
    return static_cast<ModelFormulas&>(*kept);
  }
  Term resolved(Term term) { return bindings_.resolve(term, nullptr); }
  Term denial(Term term) { return bindings_.make(Sense::complement, {resolved(term)}); }
  bool has_formulas(Term goal);
  Term unfolded(Term formula);
  bool collect_literals(Term formula, std::vector<Term>& literals);
  Term list_of(std::span<const Term> terms);
  std::vector<Term> literals_in_formulas(Term world);
  bool is_candidate(Term owner, Term world, Term literal);
  bool holds(const Goal* body, Term owner, Term world, Term formula);

  // model_questions.cpp
  bool follows(Term owner, Term world, Term formula);
  bool is_derived(Term owner, Term world, Term literal);
  const Fact* stored(Space space, Term term);
  template <class Visit>
  void for_each_mention(Term owner, Term literal, bool any_order, Visit visit);

  Solver& solver_;
  Bindings& bindings_;
  Terms& terms_;
  ModelFormulas::Symbols symbols_;
  struct {
    const Goal* plainly;
    const Goal* as_stored;
    const Goal* both_ways;
    const Goal* stored_or_unfolded;
    const Goal* by_candidates;
    const Goal* by_goal;
    const Goal* by_owners;
  } bodies_{};
  /// What the rules have given for the outermost question under way, if there is one.
  struct Inquiry {
    boost::unordered_flat_map<Term, Derived, FormulaHash> literals;
    bool was_hasty = false;
  };
  Inquiry* inquiry_ = nullptr;
};

}  // namespace tropism
