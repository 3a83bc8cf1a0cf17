#include "engine/mind/model_formulas.hpp"

namespace tropism {

ModelFormulas::Entry::Entry(ModelFormulas& its_index, Fact& formula, Term term)
    : index(its_index),
      mention(index.facts_.add(index.mentions, term, key_of(term))),
      candidate(index.candidate_for(term)) {
  mention.owner = &formula;
  formula.dependents.push_back(*this);
  ++candidate.detail;
}

ModelFormulas::Entry::~Entry() {
  if (--candidate.detail == 0) index.facts_.remove(candidate);
  index.facts_.remove(mention);
}

ModelFormulas::ModelFormulas(Mind& mind, Terms& terms, Symbols symbols)
    : mentions(mind.facts.relation(Space::formula, symbols.mention)),
      candidates(mind.facts.relation(Space::formula, symbols.candidate)),
      facts_(mind.facts),
      terms_(terms) {
  Relation& beliefs = facts_.relation(Space::belief, terms_.symbol(Sense::belief));
  for (const Link* link = beliefs.facts.first; link != nullptr; link = link->next) changed(*link->fact, true);
  Facts::watch(*this, beliefs, {Shape::functor, key_of(Shape::functor, Term(beliefs.functor)), true});
}

ModelFormulas::~ModelFormulas() {
  entries_.clear_and_dispose([](const Entry* entry) { delete entry; });
}

void ModelFormulas::changed(Fact& fact, bool added) {
  const Term formula = fact.term.arg(1);
  if (!added || !is_compound_formula(formula)) return;
  for_each_literal({formula}, [&](Signed literal) {
    const Term term = terms_.wrap(mentions.functor, {fact.term.arg(0), term_of(terms_, literal), formula});
    if (Facts::find(mentions, term) == nullptr) entries_.push_back(*new Entry(*this, fact, term));
  });
}

Fact& ModelFormulas::candidate_for(Term mention) {
  const Term term = terms_.wrap(candidates.functor, {mention.arg(0), mention.arg(1)});
  Fact* known = Facts::find(candidates, term);
  return known != nullptr ? *known : facts_.add(candidates, term, key_of(term));
}

}  // namespace tropism
