// An index of the formulas that a mind's models hold, such as `B(r, p | q)`, by the literals that occur in them.
//
// It follows the beliefs as any reader does, so snapshots leave it out. Its entries are facts, which gives them
// indexes and readers of their own. They are ranked by their hashes, so their order does not tell when they came.
#pragma once

#include "engine/logic/formula.hpp"
#include "engine/mind/mind.hpp"

namespace tropism {

/// Whether the term has a connective, other than the `~` of a literal.
inline bool is_compound_formula(Term term) {
  const bool is_denied = term.sense() == Sense::complement;
  const Sense sense = (is_denied ? term.arg(0) : term).sense();
  return sense == Sense::disjunction || sense == Sense::implication || sense == Sense::negation ||
         (is_denied && (sense == Sense::conjunction || sense == Sense::truth));
}

inline Term term_of(Terms& terms, Signed literal) {
  return literal.positive ? literal.formula : terms.complement(literal.formula);
}

class ModelFormulas final : public Reader {
 public:
  /// `mention(Owner, Literal, Formula)`, whose fact is owned by the formula's, and `candidate(Owner, Literal)` for each
  /// literal with any. Only such a literal can follow from a model that does not hold it.
  struct Symbols {
    const Symbol* mention;
    const Symbol* candidate;
  };

  ModelFormulas(Mind& mind, Terms& terms, Symbols symbols);
  ~ModelFormulas() override;

  Relation& mentions;
  Relation& candidates;

 private:
  /// One mention. It goes with the formula's fact, before any reader hears of that.
  struct Entry final : Dependent, Hook<ModelFormulas>, Pooled {
    Entry(ModelFormulas& its_index, Fact& formula, Term term);
    ~Entry() override;

    ModelFormulas& index;
    Fact& mention;
    Fact& candidate;
  };

  void changed(Fact& fact, bool added) override;
  Fact& candidate_for(Term mention);

  Facts& facts_;
  Terms& terms_;
  List<Entry, ModelFormulas> entries_;
};

}  // namespace tropism
