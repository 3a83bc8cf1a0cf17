#include "engine/mind/premises.hpp"

namespace tropism {
namespace {

bool is_formula(Term belief) {
  const bool is_denied = belief.sense() == Sense::complement;
  const Sense sense = (is_denied ? belief.arg(0) : belief).sense();
  return sense == Sense::disjunction || sense == Sense::implication || sense == Sense::negation ||
         (is_denied && sense == Sense::conjunction);
}

}  // namespace

bool Premises::StandardOrder::operator()(Term left, Term right) const {
  const auto order = compare(left, right);
  return order != 0 ? order < 0 : key_of(left) < key_of(right);
}

Premises::Premises(Mind& mind, Terms& terms, std::span<const Term> formulas) : mind_(mind), terms_(terms) {
  for (const Term formula : formulas) add_formula(formula);
  mind.facts.watch_all(*this, Space::belief);
}

void Premises::changed(Fact& fact, bool added) {
  if (is_formula(fact.term)) {
    added ? add_formula(fact.term) : remove_formula(fact.term);
  } else if (literals_.contains(fact.term) && !is_derivable(fact.term)) {
    set_believed(fact.term, added);
  } else {
    return;
  }
  Facts::tell(watchers_, fact, added);
}

void Premises::add_formula(Term formula) {
  formulas_.emplace(formula, theory.add(formula));
  for_each_literal({formula}, [&](Signed occurrence) {
    for (const Term literal : {occurrence.formula, terms_.complement(occurrence.formula)}) {
      if (literals_[literal].occurrences++ > 0) continue;
      if (is_derivable(literal)) {
        derivable_.insert(literal);
      } else {
        set_believed(literal, mind_.facts.find(Space::belief, literal) != nullptr);
      }
    }
  });
}

void Premises::remove_formula(Term formula) {
  theory.remove(formulas_.at(formula));
  formulas_.erase(formula);
  for_each_literal({formula}, [&](Signed occurrence) {
    for (const Term literal : {occurrence.formula, terms_.complement(occurrence.formula)}) {
      if (--literals_.at(literal).occurrences > 0) continue;
      set_believed(literal, false);
      literals_.erase(literal);
      derivable_.erase(literal);
    }
  });
}

void Premises::set_believed(Term literal, bool is_believed) {
  std::optional<Theory::Handle>& handle = literals_.at(literal).believed;
  if (is_believed && !handle) handle = theory.add(literal);
  if (is_believed || !handle) return;
  theory.remove(*handle);
  handle.reset();
}

bool Premises::is_derivable(Term literal) const {
  if (!is_literal(literal.sense())) return true;
  const Knowledge* rules = mind_.rules.knowledge(literal.functor());
  if (rules == nullptr || literal.sense() != Sense::complement) return rules != nullptr;
  // The rules for all complements are on one list.
  return std::ranges::any_of(*rules, [&](const Rule* rule) {
    const Term denied = rule->head.act.has_node() ? rule->head.act.arg(0) : rule->head.act;
    return !denied.has_node() || denied.functor() == literal.arg(0).functor();
  });
}

void Premises::mark(Terms& terms) const {
  for (const auto& [literal, use] : literals_) terms.mark(literal);
}

}  // namespace tropism
