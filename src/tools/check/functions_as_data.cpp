// A function is evaluated only as an operand, so `set best(max(A, B))` stores the term as it stands.
#include <algorithm>

#include "language/compile/patterns.hpp"
#include "language/term/maths.hpp"
#include "tools/check/checks.hpp"

namespace tropism::check {
namespace {

using ast::Expr;
using ast::Form;

bool looks_like_function(const Expr& expr) {
  return expr.form == Form::compound && find_value_function(expr.text, expr.args.size()) != nullptr;
}

bool may_be_operand(const Expr& expr) {
  return expr.form != Form::atom && expr.form != Form::string && expr.form != Form::blank &&
         (expr.form != Form::compound || looks_like_function(expr));
}

class Calls {
 public:
  void item(const ast::Item& item) {
    const std::vector<Expr>& parts = item.parts;
    if (item.kind == ast::ItemKind::knowledge) {
      stated(parts[0]);
      return condition(parts[1]);
    }
    for (const Expr& head : std::span(parts).first(parts.size() - 1)) matched(head);
    effect(parts.back());
  }

  void condition(const Expr& expr) {
    if (is_connective(expr)) {
      for (const Expr& part : expr.args) condition(part);
    } else if (expr.form == Form::compound && expr.text == "between" && expr.args.size() == 3) {
      for (const Expr& limit : expr.args) built(limit);
    } else if (expr.form == Form::compound && expr.text == "findall" && expr.args.size() == 3) {
      built(expr.args[0]);
      condition(expr.args[1]);
    } else if (!looks_like_function(expr) || expr.args.size() == 1) {
      matched(expr);
    }
  }

  void built(const Expr& expr) {
    if (looks_like_function(expr) && !expr.is_quoted && std::ranges::all_of(expr.args, may_be_operand))
      return built_.push_back(&expr);
    if (is_modal(expr)) return stated(expr);
    for (const Expr& arg : expr.args) built(arg);
  }

  void report(Review& review) const {
    for (const Expr* call : built_) {
      if (own_names_.contains(call->text)) continue;
      review.warnings.warning(
          "function-as-data", call->span, fmt::format("`{}` is not evaluated here, and stays a term", call->text),
          fmt::format("bind its value first, as in `V = {} -> …`; or write `'{}'(…)` if the term is meant",
                      on_one_line(review.program.sources.text(call->span)), call->text));
    }
  }

 private:
  void effect(const Expr& expr) {
    if (expr.form == Form::negation) return matched(expr);
    if ((is_callable(expr) && expr.text != "while") || expr.form == Form::complement) return stated(expr);
    for (const Expr& part : expr.args) {
      if (expr.form == Form::implication && &part != &expr.args.back()) {
        condition(part);
      } else {
        expr.form == Form::after && &part != &expr.args.back() ? matched(part) : effect(part);
      }
    }
  }

  /// A belief or an act, whose own name is never meant as a function.
  void stated(const Expr& expr) {
    if (expr.form == Form::compound && expr.text == "await") return condition(expr.args[0]);
    if (looks_like_function(expr)) own_names_.insert(expr.text);
    for (const Expr& arg : expr.args) is_callable(expr) && !is_modal(expr) ? built(arg) : stated(arg);
  }

  /// A program that takes such a term apart means it as data.
  void matched(const Expr& expr) {
    if (is_arithmetic(expr)) return built(expr);
    if (looks_like_function(expr)) for_each_variable(expr, [&](const Expr&) { own_names_.insert(expr.text); });
    for (const Expr& arg : expr.args) matched(arg);
  }

  std::vector<const Expr*> built_;
  std::set<std::string> own_names_;
};

}  // namespace

void check_functions_as_data(Review& review) {
  if (review.program.is_first_edition) return;
  Calls calls;
  const auto scan = [&](const ast::Body& body) {
    for (const ast::Item& item : body.items) calls.item(item);
  };
  for (const ast::File& file : review.files) {
    for (const ast::Plan& plan : file.plans) scan(plan.body);
    for (const ast::Agent& agent : file.agents) scan(agent.body);
    for (const ast::Parameter& parameter : file.parameters) calls.built(parameter.value);
    for (const ast::Expectation& expectation : file.expectations) calls.condition(expectation.condition);
  }
  calls.report(review);
}

}  // namespace tropism::check
