#include "language/classes/goals.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "language/term/print.hpp"

namespace tropism::classes {

std::string atom_text(Terms& terms, std::string_view name) { return tropism::to_string(terms.atom(name)); }

std::string Goals::holding(const Variable& variable, std::string_view value) const {
  if (variable.role == Variable::Role::field)
    return fmt::format("field({}, {})", atom_text(terms_, variable.name), value);
  if (!routine_.is_method()) return fmt::format("local({}, {})", atom_text(terms_, variable.name), value);
  return fmt::format("local({}({}), {})", atom_text(terms_, routine_.name), atom_text(terms_, variable.name), value);
}

std::string Goals::value(const Expr& expr) {
  if (expr->op == Op::variable && expr->variable->role == Variable::Role::self) return "self";
  if (expr->op == Op::null || expr->op == Op::truth || expr->op == Op::number) return to_string(expr);
  if (expr->op == Op::complement) return '~' + value(expr->args[0]);
  const std::string result = fresh();
  if (expr->op == Op::variable || expr->op == Op::field) {
    add(holding(*expr->variable, result));
  } else if (expr->op == Op::constant) {
    add(fmt::format("{} = {}", result, to_string(expr)));
  } else if (expr->type == int_type) {
    add(fmt::format("{} = {}", result, infix(expr)));
  } else {
    add(fmt::format("count({0}, N{1}) & (N{1} = 0 & {1} = false | N{1} = 1 & {1} = true)", test(expr), result));
  }
  return result;
}

std::string Goals::test(const Expr& expr) {
  const std::string outer = std::exchange(text_, {});
  if (expr->op == Op::negation) {
    add("not " + test(expr->args[0]));
  } else if (expr->op == Op::conjunction) {
    for (const Expr& arg : expr->args) add(test(arg));
  } else if (expr->op == Op::disjunction) {
    for (const Expr& arg : expr->args) add("not " + test(arg));
    text_ = fmt::format("not ({})", text_);
  } else if (expr->op == Op::implication) {
    add(fmt::format("not ({} & not {})", test(expr->args[0]), test(expr->args[1])));
  } else if (expr->op == Op::believes) {
    add(fmt::format("B({})", belief(expr->args[1])));
  } else if (expr->op == Op::equal || expr->op == Op::less || expr->op == Op::at_most) {
    add(infix(expr));
  } else {
    add(value(expr) + " = true");
  }
  return '(' + std::exchange(text_, outer) + ')';
}

std::string Goals::belief(const Expr& expr) {
  std::string literal = value(expr);
  if (!literal.starts_with('~')) return literal;
  const std::string result = fresh();
  add(fmt::format("{} = {}", result, literal));
  return result;
}

std::vector<std::string> Goals::values(std::span<const Expr> args) {
  std::vector<std::string> all;
  for (const Expr& arg : args) all.push_back(value(arg));
  return all;
}

std::string Goals::then(const std::string& effects) const {
  return text_.empty() ? effects : fmt::format("({} -> {})", text_, effects);
}

std::string Goals::fresh() { return fmt::format("V{}", ++variables_); }

std::string Goals::infix(const Expr& expr) {
  static const std::map<Op, std::string_view> signs{{Op::equal, "="},      {Op::less, "<"},       {Op::at_most, "<="},
                                                    {Op::add, "+"},        {Op::subtract, "-"},   {Op::multiply, "*"},
                                                    {Op::quotient, "div"}, {Op::remainder, "mod"}};
  const std::string left = value(expr->args[0]);
  return fmt::format("{} {} {}", left, signs.at(expr->op), value(expr->args[1]));
}

}  // namespace tropism::classes
