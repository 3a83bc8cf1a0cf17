// `entails(F)`: classical consequence from the beliefs.
//
// The premises are the stored formulas, and what is believed of the atoms in them and in F. Other literals could not
// take part in a proof. All are read as any condition reads them, so a trigger hears when one changes.
#include <boost/unordered/unordered_flat_set.hpp>

#include "base/setting.hpp"
#include "engine/mind/premises.hpp"
#include "engine/mind/solver.hpp"

namespace tropism {
namespace {

/// So many are quicker to read again than to keep.
constexpr std::size_t few_formulas = 8;

/// To know whether is to believe one way or the other, so `B(r, p) | B(r, ~p)` must give `K(r, p)`.
Term with_ways_of_knowing(Terms& terms, Term formula, bool positive) {
  const Sense sense = formula.sense();
  const auto part = [&](std::size_t index, bool keeps_sign) {
    return with_ways_of_knowing(terms, formula.arg(index), positive == keeps_sign);
  };
  if (sense == Sense::complement) return terms.complement(part(0, false));
  if (sense == Sense::negation) return terms.compound(sense, {part(0, false)});
  if (sense == Sense::conjunction || sense == Sense::disjunction || sense == Sense::implication)
    return terms.compound(sense, {part(0, sense != Sense::implication), part(1, true)});
  if (sense != Sense::knowledge || !positive) return formula;
  const auto either_way = [&](Sense modality) {
    return terms.compound(Sense::disjunction,
                          {terms.compound(modality, {formula.arg(0), formula.arg(1)}),
                           terms.compound(modality, {formula.arg(0), terms.complement(formula.arg(1))})});
  };
  return terms.compound(Sense::disjunction, {either_way(Sense::knowledge), either_way(Sense::belief)});
}

bool asks_of_knowing(Term formula) {
  bool any = false;
  for_each_literal({formula}, [&](Signed literal) { any = any || literal.formula.sense() == Sense::knowledge; });
  return any;
}

}  // namespace

std::vector<Term> Solver::stored_formulas() {
  const Bindings::Scope scope(bindings_);
  std::vector<Term> formulas;
  const auto collect = [&](Term pattern) {
    for (const Link* link = candidates(Space::belief, pattern, nullptr); link != nullptr; link = link->next) {
      if (bindings_.match(pattern, nullptr, link->fact->term)) formulas.push_back(link->fact->term);
    }
  };
  const Term any = Term::anonymous();
  for (const Term shape :
       {bindings_.make(Sense::disjunction, {any, any}), bindings_.make(Sense::implication, {any, any}),
        bindings_.make(Sense::negation, {any}), bindings_.make(Sense::conjunction, {any, any})}) {
    if (shape.sense() != Sense::conjunction) collect(shape);
    collect(bindings_.make(Sense::complement, {shape}));
  }
  return formulas;
}

bool Solver::is_premise(Term literal) {
  // A knowledge rule for the literal may use `entails` itself, and must not rest on its own conclusion.
  for (const Inquiry* open = inquiry_; open != nullptr; open = open->outer) {
    if (open->literal == literal) return false;
  }
  const Inquiry inquiry{literal, inquiry_};
  const Setting<const Inquiry*> asking(inquiry_, &inquiry);
  return believes(literal);
}

bool Solver::is_consequence(Term conclusion) {
  if (junction_of({conclusion}).kind == Junction::Kind::literal && is_premise(conclusion)) return true;
  if (mind_->rules.is_classical && asks_of_knowing(conclusion))
    conclusion = with_ways_of_knowing(terms_, conclusion, true);
  // What is kept knows nothing of supposed facts, and cannot show an explanation which facts it rests on.
  const bool may_keep = !is_supposing_ && matched == nullptr;
  std::unique_ptr<Premises>& kept = mind_->premises;
  if (may_keep && kept && kept->formula_count() > few_formulas) return follows_from(*kept, conclusion);
  const std::vector<Term> formulas = stored_formulas();
  if (may_keep && !kept && formulas.size() > few_formulas) {
    kept = std::make_unique<Premises>(*mind_, terms_, formulas);
    return follows_from(*kept, conclusion);
  }
  std::vector<Term> premises;
  boost::unordered_flat_set<Term, FormulaHash> atoms;
  const auto look_up = [&](Signed occurrence) {
    bindings_.spend();
    if (!atoms.insert(occurrence.formula).second) return;
    for (const Term literal : {occurrence.formula, terms_.complement(occurrence.formula)}) {
      if (is_premise(literal)) premises.push_back(literal);
    }
  };
  for (const Term stored : formulas) {
    premises.push_back(stored);
    for_each_literal({stored}, look_up);
  }
  for_each_literal({conclusion}, look_up);
  return tropism::entails(premises, conclusion);
}

bool Solver::follows_from(Premises& kept, Term conclusion) {
  if (reader_ != nullptr) kept.subscribe(*reader_);
  // A rule may use `entails` itself, so all are asked before any is noted.
  std::vector<std::pair<Term, bool>> derived;
  for (const Term literal : kept.derivable()) derived.emplace_back(literal, is_premise(literal));
  std::vector<Term> others;
  for_each_literal({conclusion}, [&](Signed occurrence) {
    if (kept.has_atom(occurrence.formula)) return;
    for (const Term literal : {occurrence.formula, terms_.complement(occurrence.formula)}) {
      if (is_premise(literal)) others.push_back(literal);
    }
  });
  for (const auto& [literal, is_believed] : derived) kept.set_believed(literal, is_believed);
  const Theory::Answer answer = kept.theory.ask(conclusion, others);
  bindings_.spend(answer.formulas_read);
  return answer.follows;
}

}  // namespace tropism
