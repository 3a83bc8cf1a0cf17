// A function is evaluated only as an operand, so `set best(max(A, B))` stores the term as it stands.
#include <algorithm>
#include <map>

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

/// As `round(1)` or `floor(2)`, which nobody would write for their values.
bool names_a_number(const Expr& expr) {
  return (expr.text == "round" || expr.text == "floor" || expr.text == "ceiling") && expr.args.size() == 1 &&
         expr.args[0].form == Form::integer;
}

/// For what other languages have as a function. Empty for anything else.
std::string_view in_place_of(const Expr& call) {
  static const std::map<std::pair<std::string_view, std::size_t>, std::string_view> instead{
      {{"max", 1}, "the condition `max(List, Max)`"},
      {{"min", 1}, "the condition `min(List, Min)`"},
      {{"ceil", 1}, "`ceiling(X)`"},
      {{"len", 1}, "`length(List)`"},
      {{"random", 1}, "the condition `random(Low, High, N)`"},
      {{"random", 2}, "the condition `random(Low, High, N)`"},
      {{"format", 2}, "the condition `format(Template, Values, String)`"}};
  const auto found = instead.find({call.text, call.args.size()});
  return call.form != Form::compound || call.is_quoted || found == instead.end() ? "" : found->second;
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
      if (is_comparison(expr)) operands(expr);
      matched(expr);
    }
  }

  void built(const Expr& expr) {
    if (names_a_number(expr)) return static_cast<void>(own_names_.insert(expr.text));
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
    for (const Expr* operand : operands_) {
      if (operand->form == Form::function) {
        review.warnings.warning("data-as-function", operand->span,
                                fmt::format("`{}` is evaluated here, and gives a number", operand->text),
                                fmt::format("write `'{}'(…)` if the term is meant", operand->text));
      } else if (!own_names_.contains(operand->text)) {
        review.warnings.warning(
            "function-as-data", operand->span,
            fmt::format("`{}` is no function with these arguments, and stays a term", operand->text),
            fmt::format("write {}", in_place_of(*operand)));
      }
    }
  }

 private:
  void operands(const Expr& operation) {
    for (const Expr& operand : operation.args) {
      if (names_a_number(operand) || !in_place_of(operand).empty()) {
        if (!operand.is_quoted) operands_.push_back(&operand);
      } else if (is_arithmetic(operand)) {
        operands(operand);
      }
    }
  }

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
    for (const Expr& arg : expr.args) {
      if (!in_place_of(arg).empty()) own_names_.insert(arg.text);
    }
    for (const Expr& arg : expr.args) is_callable(expr) && !is_modal(expr) ? built(arg) : stated(arg);
  }

  /// A program that takes such a term apart means it as data.
  void matched(const Expr& expr) {
    if (is_arithmetic(expr)) return built(expr);
    if (looks_like_function(expr)) for_each_variable(expr, [&](const Expr&) { own_names_.insert(expr.text); });
    for (const Expr& arg : expr.args) matched(arg);
  }

  std::vector<const Expr*> built_;
  std::vector<const Expr*> operands_;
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
