#include "tools/prove/overflow.hpp"

namespace tropism::prove {

using namespace classes;  // NOLINT(google-build-using-namespace)

namespace {

/// On an implication, to tell it from one that was written.
constexpr std::int64_t survival_mark = 1;

Expr number(std::int64_t value) { return make({.op = Op::number, .type = int_type, .number = value}); }

/// A division by zero gives null, which is within no bounds.
Expr has_value(const Expr& expr) {
  std::vector<Expr> needs;
  std::vector<Expr> reached;
  for (const Expr& arg : expr->args) {
    if (const Expr need = has_value(arg); !is_true(need))
      needs.push_back(reached.empty() ? need : formula(Op::implication, {all_of(reached), need}));
    // These stop as soon as they know.
    if (expr->op == Op::conjunction || expr->op == Op::implication) reached.push_back(arg);
    if (expr->op == Op::disjunction) reached.push_back(formula(Op::negation, {arg}));
  }
  if (expr->op >= Op::add && expr->op <= Op::remainder) {
    needs.push_back(formula(Op::at_most, {number(INT64_MIN), expr}));
    needs.push_back(formula(Op::at_most, {expr, number(INT64_MAX)}));
  }
  return all_of(needs);
}

}  // namespace

Expr survival(const Statement& statement, Overflow overflow) {
  std::vector<Expr> needs;
  if (overflow == Overflow::halts) std::ranges::transform(statement.args, std::back_inserter(needs), has_value);
  return all_of(needs);
}

Expr if_survived(const Statement& statement, Overflow overflow, const Expr& formula) {
  const Expr survives = survival(statement, overflow);
  if (is_true(survives) || is_true(formula)) return formula;
  return make({.op = Op::implication, .type = bool_type, .args = {survives, formula}, .number = survival_mark});
}

std::vector<Expr> conjuncts_if_survived(const Expr& formula) {
  std::vector<Expr> all;
  for (const Expr& conjunct : conjuncts(formula)) {
    const bool is_guarded = conjunct->op == Op::implication && conjunct->number == survival_mark;
    std::ranges::copy(is_guarded ? conjuncts_if_survived(conjunct->args[1]) : std::vector{conjunct},
                      std::back_inserter(all));
  }
  return all;
}

}  // namespace tropism::prove
