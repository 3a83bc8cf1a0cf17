#include "engine/mind/normal_form.hpp"

#include "base/errors.hpp"

namespace tropism {
namespace {

class Normaliser {
 public:
  Normaliser(Bindings& bindings, bool implications) : bindings_(bindings), implications_(implications) {}

  /// `term` as it stands in `owner`'s mind, or in the model of it.
  Term normal(Term term, Term owner, bool connectives, std::uint32_t depth) {
    term = resolve(term);
    const Sense sense = term.sense();
    if (depth > max_term_depth) throw LimitError("a formula is nested too deep");
    if (sense == Sense::conjunction ||
        (connectives && (sense == Sense::disjunction || (implications_ && sense == Sense::implication)))) {
      bindings_.spend();
      return rebuild(term, normal(term.arg(0), owner, connectives, depth + 1),
                     normal(term.arg(1), owner, connectives, depth + 1));
    }
    if (connectives && sense == Sense::negation)
      return bindings_.make(sense, {normal(term.arg(0), owner, true, depth + 1)});
    if (sense == Sense::knowledge) {
      const Term known = resolve(term.arg(1));
      return known.sense() == Sense::complement ? rebuild(term, term.arg(0), resolve(known.arg(0))) : term;
    }
    if (sense != Sense::belief) return term;
    const Term agent = resolve(term.arg(0));
    if (is_one(agent, owner)) return normal(term.arg(1), owner, connectives, depth + 1);
    const Term believed = normal(term.arg(1), agent, false, depth + 1);
    return is_literal(believed.sense()) ? rebuild(term, agent, believed) : attribute(agent, believed);
  }

 private:
  /// That all believe that all believe is more than that all believe.
  bool is_one(Term agent, Term other) {
    return agent == other && (agent == bindings_.self() || !agent.is_ground() || agent.kind() != Kind::atom ||
                              agent.text() != "allother");
  }

  Term resolve(Term term) { return bindings_.resolve(term, nullptr); }

  Term rebuild(Term term, Term left, Term right) {
    return left == term.arg(0) && right == term.arg(1) ? term : bindings_.make(term.sense(), {left, right});
  }

  Term attribute(Term agent, Term believed) {
    if (believed.sense() == Sense::conjunction)
      return rebuild(believed, attribute(agent, believed.arg(0)), attribute(agent, believed.arg(1)));
    if (believed.sense() == Sense::truth) return believed;
    if (is_modality(believed.sense()) && is_one(resolve(believed.arg(0)), agent)) return believed;
    return bindings_.make(Sense::belief, {agent, believed});
  }

  Bindings& bindings_;
  bool implications_;
};

}  // namespace

Term normal_belief(Bindings& bindings, Term term) {
  return Normaliser(bindings, false).normal(term, bindings.self(), false, 0);
}
Term normal_desire(Bindings& bindings, Term term, const RuleSet& rules) {
  return Normaliser(bindings, rules.is_classical).normal(term, bindings.self(), true, 0);
}

}  // namespace tropism
