#include "language/classes/expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "language/classes/model.hpp"
#include "language/term/print.hpp"

namespace tropism::classes {
namespace {

/// From the loosest to the tightest.
enum Tightness : std::uint8_t { implying, either, both, comparing, adding, multiplying, prefixed, primary };

struct Infix {
  Op op;
  std::string_view sign;
  Tightness tightness;
};

constexpr auto infixes = std::to_array<Infix>({
    {Op::implication, "->", implying},
    {Op::disjunction, "|", either},
    {Op::conjunction, "&", both},
    {Op::equal, "=", comparing},
    {Op::less, "<", comparing},
    {Op::at_most, "<=", comparing},
    {Op::add, "+", adding},
    {Op::subtract, "-", adding},
    {Op::multiply, "*", multiplying},
    {Op::quotient, "div", multiplying},
    {Op::remainder, "mod", multiplying},
});

std::string written(const Expr& expr, int needed);

std::string chain(const Expr& expr, std::string_view sign, Tightness tightness, int needed) {
  std::string text;
  for (const Expr& arg : expr->args) {
    if (!text.empty()) text += fmt::format(" {} ", sign);
    text += written(arg, text.empty() && tightness >= adding ? tightness : tightness + 1);
  }
  return tightness < needed ? '(' + text + ')' : text;
}

std::string quantified(const Expr& expr) {
  std::string text = fmt::format("{} {}: {}", expr->op == Op::forall ? "forall" : "exists", expr->variable->name,
                                 to_string(expr->variable->type));
  for (std::size_t index = 1; index < expr->args.size(); ++index) text += " + " + to_string(expr->args[index]);
  return fmt::format("{} ({})", text, to_string(expr->args[0]));
}

std::string written(const Expr& expr, int needed) {
  const auto arg = [&](std::size_t index, int tightness = primary) { return written(expr->args[index], tightness); };
  if (const auto* infix = std::ranges::find(infixes, expr->op, &Infix::op); infix != infixes.end())
    return chain(expr, infix->sign, infix->tightness, needed);
  switch (expr->op) {
    case Op::truth:
      return expr->number == 1 ? "true" : "false";
    case Op::number:
      return std::to_string(expr->number);
    case Op::constant:
      return tropism::to_string(expr->term);
    case Op::variable:
      return expr->variable->name;
    case Op::field:
      return arg(0) + '.' + expr->variable->name;
    case Op::believes:
      return arg(0) + '.' + (expr->args[1]->op == Op::element ? '(' + arg(1) + ')' : arg(1));
    case Op::complement:
      return '~' + arg(0);
    case Op::element:
      return fmt::format("{}[{}]", arg(0), arg(1, implying));
    case Op::length:
      return arg(0) + ".length";
    case Op::conditional:
      return fmt::format("if {} then {} else {} fi", arg(0, implying), arg(1, implying), arg(2, implying));
    case Op::negation:
      return expr->args[0]->op == Op::equal ? chain(expr->args[0], "!=", comparing, needed) : '!' + arg(0, prefixed);
    case Op::forall:
    case Op::exists:
      return quantified(expr);
    default:
      return "null";
  }
}

}  // namespace

Expr make(Node node) {
  node.size = node.height = 1;
  for (const Expr& arg : node.args) {
    node.size += arg->size;
    node.height = std::max(node.height, arg->height + 1);
  }
  return std::make_shared<const Node>(std::move(node));
}

Expr formula(Op op, std::vector<Expr> args) { return make({.op = op, .type = bool_type, .args = std::move(args)}); }

Expr truth(bool holds) { return make({.op = Op::truth, .type = bool_type, .number = holds ? 1 : 0}); }

Expr use(const Variable& variable) { return make({.op = Op::variable, .type = variable.type, .variable = &variable}); }

Expr field_of(Expr agent, const Variable& field) {
  return make({.op = Op::field, .type = field.type, .args = {std::move(agent)}, .variable = &field});
}

Expr initial_value(Type type) {
  if (type == bool_type) return truth(false);
  return make({.op = type == int_type ? Op::number : Op::null, .type = type});
}

Expr differ(Expr left, Expr right) {
  return formula(Op::negation, {formula(Op::equal, {std::move(left), std::move(right)})});
}

Expr all_of(const std::vector<Expr>& formulas) {
  std::vector<Expr> parts;
  for (const Expr& each : formulas) std::ranges::copy(conjuncts(each), std::back_inserter(parts));
  if (parts.empty()) return truth(true);
  return parts.size() == 1 ? parts.front() : formula(Op::conjunction, std::move(parts));
}

std::vector<Expr> conjuncts(const Expr& formula) {
  if (is_true(formula)) return {};
  if (formula->op != Op::conjunction) return {formula};
  std::vector<Expr> parts;
  for (const Expr& arg : formula->args) std::ranges::copy(conjuncts(arg), std::back_inserter(parts));
  return parts;
}

std::string to_string(Type type) {
  constexpr std::array names{"?", "null", "bool", "int", "Belief", "agent"};
  return (type.of != nullptr ? type.of->name : names.at(static_cast<std::size_t>(type.kind))) +
         (type.is_sequence ? "*" : "");
}

std::string to_string(const Expr& expr) { return written(expr, implying); }

}  // namespace tropism::classes
