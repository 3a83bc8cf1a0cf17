#include "engine/logic/answers.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "engine/logic/entailment.hpp"
#include "engine/logic/satisfiability.hpp"
#include "language/term/blanks.hpp"
#include "language/term/functions.hpp"

namespace tropism {
namespace {

bool is_pair(Term term, std::string_view name) { return term.arity() == 2 && term.functor()->name() == name; }

bool is_argument(Term content) { return is_pair(content, "argument") && is_whole_list(content.arg(0)); }

bool decides(const Commitment& claim, Term said, const Commitment& debt, Term wanted) {
  if (debt.reading == Reading::challenge)
    return claim.is_premise() && is_argument(claim.move.content) && entails(said, wanted);
  if (debt.kind == Commitment::Kind::promise) return claim.is_premise() && entails(said, wanted);
  return entails(said, wanted) || !satisfy(std::array{Signed{said}, Signed{wanted}});
}

/// Without what FIPA wraps around a task or a fact: a negation, a reason, a condition or a value.
Term core_of(Terms& terms, Term content) {
  while (content.sense() == Sense::cons || content.sense() == Sense::complement || content.sense() == Sense::equal ||
         is_pair(content, "when"))
    content = content.arg(0);
  return tasks_of(terms, content);
}

}  // namespace

Term subject_of(Term content) { return is_argument(content) ? content.arg(1) : content; }

Term conclusion_of(Terms& terms, const Commitment& commitment) {
  const Term subject = subject_of(commitment.move.content);
  return commitment.reading == Reading::denial ? terms.complement(subject) : subject;
}

Term premise_of(Terms& terms, const Commitment& claim) {
  const Term content = claim.move.content;
  if (!is_argument(content)) return conclusion_of(terms, claim);
  std::vector<Term> parts = elements_of(content.arg(0));
  // Joined in pairs, so that a long support does not make a deep term.
  parts.push_back(conclusion_of(terms, claim));
  for (std::size_t index = 0; index + 1 < parts.size(); index += 2)
    parts.push_back(terms.wrap(terms.symbol(Sense::conjunction), {parts[index], parts[index + 1]}));
  return parts.back();
}

bool is_consistent(Terms& terms, const Commitment& claim) {
  const Signed premise{premise_of(terms, claim)};
  return junction_of(premise).kind == Junction::Kind::literal || satisfy(std::array{premise});
}

Term tasks_of(Terms& terms, Term formula) {
  switch (formula.sense()) {
    case Sense::complement:
    case Sense::negation: {
      const Term inner = tasks_of(terms, formula.arg(0));
      return inner == formula.arg(0) ? formula : terms.complement(inner);
    }
    case Sense::conjunction:
    case Sense::disjunction:
    case Sense::implication:
      return terms.wrap(formula.functor(), {tasks_of(terms, formula.arg(0)), tasks_of(terms, formula.arg(1))});
    default:
      if (formula.sense() == Sense::done || is_pair(formula, "result")) return tasks_of(terms, formula.arg(0));
      return is_for_another(formula) ? tasks_of(terms, formula.arg(1)) : formula;
  }
}

bool settles(Terms& terms, const Commitment& claim, const Commitment& debt) {
  return decides(claim, conclusion_of(terms, claim), debt, conclusion_of(terms, debt));
}

bool reports_on(Terms& terms, const Commitment& claim, const Commitment& debt) {
  const Term said = conclusion_of(terms, claim);
  const Term wanted = conclusion_of(terms, debt);
  const Term done = tasks_of(terms, said);
  const Term task = tasks_of(terms, wanted);
  // To say `ship` does not keep a promise of `DONE(ship)`, and `DONE(p) & ~p` is no report on everything.
  const bool is_report = done != said || (task != wanted && !claim.is_premise());
  return is_report && satisfy(std::array{Signed{done}}) && decides(claim, done, debt, task);
}

bool says_whether(Terms& terms, const Commitment& claim, const Commitment& question) {
  const Term content = claim.move.content;
  return is_bare(content) || is_about(terms, content, question.move.content) || settles(terms, claim, question);
}

bool is_about(Terms& terms, Term content, Term topic) {
  const Term asked = core_of(terms, topic);
  const Term said = core_of(terms, content);
  if (asked.kind() == Kind::atom && said.kind() == Kind::compound) return said.functor()->name() == asked.text();
  return static_cast<bool>(filled(terms, terms.truth(), asked, said));
}

bool is_for_another(Term content) { return is_pair(content, "reply_to"); }

bool is_bare(Term content) {
  constexpr std::array words{"", "true", "false", "yes", "no", "t", "nil", "ok", "done"};
  if (content.sense() == Sense::nil) return true;
  return (content.kind() == Kind::atom || content.kind() == Kind::string) &&
         std::ranges::any_of(words, [&](const char* word) { return boost::iequals(content.text(), word); });
}

Term condition_of(Term content) {
  if (is_pair(content, "when")) return content.arg(1);
  return content.sense() == Sense::cons && content.arg(1).sense() == Sense::cons ? content.arg(1).arg(0) : Term{};
}

}  // namespace tropism
