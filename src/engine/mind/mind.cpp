#include "engine/mind/mind.hpp"

#include "engine/mind/agenda.hpp"
#include "engine/mind/desire_tree.hpp"
#include "engine/mind/premises.hpp"

namespace tropism {

Desire::Desire(Mind& its_mind, Term its_formula, std::uint64_t its_age)
    : mind(its_mind), formula(its_formula), age(its_age) {}
Desire::~Desire() = default;

void Desire::unsettle() {
  if (!std::exchange(unsettled, true)) mind.unsettled.emplace_back(this);
}

Mind::Mind(const RuleSet& its_rules, Term its_name, Term its_number)
    : rules(its_rules),
      name(its_name),
      number(its_number),
      agenda(its_rules.triggers.empty() ? nullptr : std::make_unique<Agenda>(its_rules.triggers)) {}

Mind::~Mind() {
  agenda.reset();
  while (const Link* link = facts.all(Space::desire)) remove_desire(*static_cast<Desire*>(link->fact->owner));
  for (const Fact* goal : goals_of_others()) {
    if (goal->owner != nullptr) remove_desire(*static_cast<Desire*>(goal->owner));
  }
}

std::vector<Fact*> Mind::goals_of_others() const {
  std::vector<Fact*> goals;
  facts.for_each_relation([&](const Relation& relation) {
    if (relation.space != Space::belief || relation.functor->sense != Sense::desire) return;
    for (const Link* link = relation.facts.first; link != nullptr; link = link->next) {
      if (link->fact->term.arg(0) != name) goals.push_back(link->fact);
    }
  });
  return goals;
}

Desire& Mind::add_desire(Ref<Desire> desire) {
  const auto add = [&](Term term) {
    // Conjuncts take the ages after their desire's.
    Fact& fact = facts.add(Space::desire, term, desire->age + desire->facts.size());
    fact.owner = desire.get();
    desire->facts.push_back(&fact);
    clock = std::max(clock, fact.rank);
  };
  add(desire->formula);
  if (desire->formula.sense() == Sense::conjunction) for_each_conjunct(desire->formula, add);
  return *desire.detach();
}

void Mind::remove_desire(Desire& desire) {
  const Ref<Desire> last_hold(&desire, false);
  desire.unwatch();
  desire.tree.reset();
  for (Fact* fact : desire.facts) facts.remove(*fact);
  desire.facts.clear();
}

void Mind::mark(Terms& terms) {
  terms.mark(name);
  terms.mark(number);
  facts.mark(terms);
  if (agenda) agenda->mark(terms);
  if (premises) premises->mark(terms);
  if (!has_had_desire_trees) return;
  for_each_desire([&](const Desire& desire) {
    if (desire.tree) desire.tree->mark(terms);
  });
}

}  // namespace tropism
