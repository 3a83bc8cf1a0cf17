#include "engine/runtime/knowledge.hpp"

#include "engine/logic/formula.hpp"

namespace tropism {

bool is_true_of_system(Term formula, const std::function<bool(Term agent, Term belief)>& holds) {
  const auto is_true = [&](Term atom) {
    if (atom.sense() == Sense::belief) return holds(atom.arg(0), atom.arg(1));
    return holds(atom.sense() == Sense::knowledge ? atom.arg(0) : Term{}, atom);
  };
  return evaluate({formula}, [&](Signed literal) { return truth_of(is_true(literal.formula) == literal.positive); }) ==
         Truth::yes;
}

}  // namespace tropism
