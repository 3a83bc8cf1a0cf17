#include "language/compile/properties.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "language/compile/ranges.hpp"
#include "language/compile/rule_compiler.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

using ast::Expr;
using ast::Form;
using Op = Temporal::Op;

struct Operator {
  std::string_view name;
  Op op;
  std::size_t arity;
};

constexpr auto operators = std::to_array<Operator>({{"EX", Op::ex, 1},
                                                    {"AX", Op::ax, 1},
                                                    {"EF", Op::ef, 1},
                                                    {"AF", Op::af, 1},
                                                    {"EG", Op::eg, 1},
                                                    {"AG", Op::ag, 1},
                                                    {"EU", Op::eu, 2},
                                                    {"AU", Op::au, 2},
                                                    {"knows", Op::knows, 2},
                                                    {"common", Op::common, 2},
                                                    {"end", Op::end, 0}});

const Operator* operator_of(const Expr& expr) {
  const auto* const found = std::ranges::find(operators, expr.text, &Operator::name);
  return is_callable(expr) && found != operators.end() ? found : nullptr;
}

bool joins_formulas(const Expr& expr) {
  return is_connective(expr) || expr.form == Form::complement || expr.form == Form::implication;
}

bool is_temporal(const Expr& expr) {
  return operator_of(expr) != nullptr || (joins_formulas(expr) && std::ranges::any_of(expr.args, is_temporal));
}

void substitute(Expr& expr, const std::string& variable, const std::string& parameter) {
  if (expr.form == Form::variable && expr.text == variable) expr = {Form::parameter, expr.span, parameter, 0, 0, {}};
  for (Expr& arg : expr.args) substitute(arg, variable, parameter);
}

class PropertyCompiler {
 public:
  PropertyCompiler(const Compilation& compilation, Parameters& parameters, const Language& vocabulary)
      : compilation_(compilation), parameters_(parameters), vocabulary_(vocabulary) {}

  void declare(const ast::Property& declared) {
    title_ = (declared.is_fairness ? "fairness " : "property ") + declared.name.text;
    if (declared.ranges.empty()) {
      add(declared, declared.name.text, declared.formula);
      return;
    }
    Bindings bindings(compilation_.program.terms);
    Ranges ranges(compilation_, parameters_, bindings, declared.ranges, "a property");
    const std::optional<std::uint64_t> count = ranges.count(most_property_instances);
    if (!count) return;
    // It often grows with the system, which must still run at sizes that cannot be verified.
    const Span span = declared.ranges.front().low.span;
    const bool is_too_long = *count > most_property_instances;
    if (is_too_long) compilation_.program.overlong_range = span;
    bool is_empty = true;
    ranges.for_each(most_property_instances, [&](std::span<const Term> values) {
      is_empty = false;
      Expr formula = declared.formula;
      std::vector<std::string> texts;
      for (const ast::Range& range : declared.ranges) {
        const Term value = values[texts.size()];
        substitute(formula, range.variable.text, parameters_.name_for(value));
        texts.push_back(to_string(value));
      }
      add(declared, fmt::format("{}({})", declared.name.text, fmt::join(texts, ", ")), formula);
      return !is_too_long;
    });
    if (is_empty)
      add(declared, declared.name.text, {Form::atom, span, "true", 0, 0, {}}).has_empty_range = !is_too_long;
  }

 private:
  Property& add(const ast::Property& declared, std::string name, const Expr& formula) {
    earlier_.clear();
    std::vector<Property>& all = declared.is_fairness ? compilation_.program.fairness : compilation_.program.properties;
    all.push_back({std::move(name), declared.name.span, temporal(formula)});
    if (declared.is_fairness && is_temporal(formula))
      compilation_.error(formula.span, "a fairness constraint is about one state",
                         "say what must hold again and again");
    return all.back();
  }

  Term constant(const Expr& expr) { return parameters_.constant(expr, "a property"); }

  Temporal temporal(const Expr& expr) {
    if (!is_temporal(expr)) return {.op = Op::state, .state = state_formula(expr)};
    Temporal made;
    std::span<const Expr> parts(expr.args);
    if (const Operator* known = operator_of(expr)) {
      made.op = known->op;
      if (parts.size() != known->arity) {
        compilation_.error(
            expr.span, fmt::format("`{}` takes {} argument{}", expr.text, known->arity, known->arity == 1 ? "" : "s"),
            "write AG(p), AU(p, q), knows(Agent, p) or common(Agents, p)");
        return made;
      }
      if (made.op == Op::knows) constant(parts.front());
      if (made.op == Op::knows || made.op == Op::common) {
        const Expr& knowers = std::exchange(parts, parts.subspan(1)).front();
        made.knowers = &query(&knowers, {Form::atom, knowers.span, "true", 0, 0, {}});
      }
    } else if (expr.form == Form::negation || expr.form == Form::complement) {
      made.op = Op::negation;
    } else {
      made.op = expr.form == Form::conjunction ? Op::conjunction : Op::disjunction;
    }
    for (const Expr& part : parts) made.parts.push_back(temporal(part));
    if (expr.form == Form::implication) made.parts[0] = {.op = Op::negation, .parts = {made.parts[0]}};
    return made;
  }

  const Rule& query(const Expr* agent, const Expr& condition) {
    return RuleCompiler(compilation_, parameters_, vocabulary_, nullptr)
        .query(title_, condition.span, agent, condition);
  }

  std::uint32_t state_formula(Expr expr) {
    std::set<std::string> own;
    for_each_variable(expr, [&](const Expr& variable) {
      if (variable.text != "_" && earlier_.contains(variable.text)) {
        compilation_.error(
            variable.span,
            fmt::format("the variable {} cannot reach across a temporal operator or `knows`", variable.text),
            "give the property a range, as in `property p for N in 1..3: …`, or use another name");
      }
      own.insert(variable.text);
    });
    earlier_.merge(own);

    StateFormula formula;
    shared_.clear();
    rewrite(expr, formula);
    formula.query = &query(nullptr, expr);
    compilation_.program.state_formulas.push_back(std::move(formula));
    return static_cast<std::uint32_t>(compilation_.program.state_formulas.size() - 1);
  }

  /// Into an ordinary condition on the facts that the tests give.
  void rewrite(Expr& expr, StateFormula& formula) {
    static const std::set<std::string_view> of_a_mind{"DONE",   "state", "conversation", "consistent",
                                                      "lookup", "now",   "random",       "entails"};
    const bool is_builtin = (RuleCompiler::is_builtin(expr) || is_library_call(expr)) && !of_a_mind.contains(expr.text);
    if (joins_formulas(expr) || (is_builtin && expr.text == "forall")) {
      for (Expr& part : expr.args) rewrite(part, formula);
      if (expr.form == Form::complement) expr.form = Form::negation;
      if (expr.form == Form::implication) expr = {Form::compound, expr.span, "forall", 0, 0, std::move(expr.args)};
    } else if (is_builtin && (expr.text == "count" || expr.text == "findall")) {
      rewrite(expr.args[expr.text == "count" ? 0 : 1], formula);
    } else if (expr.form == Form::compound && expr.args.size() == 2 && (expr.text == "holds" || is_modal(expr))) {
      mind_test(expr, formula);
    } else if (!is_builtin && !is_comparison(expr) && (expr.form != Form::atom || expr.text != "true")) {
      compilation_.error(
          expr.span, "a property must say whose mind it means",
          "write `holds(Agent, Condition)`; the operators are AG, AF, AX, AU, EG, EF, EX, EU, knows, common and end");
    }
  }

  void mind_test(Expr& expr, StateFormula& formula) {
    const Expr agent = expr.args[0];
    Expr condition = expr.args[1];
    if (expr.text != "holds") condition = {Form::compound, expr.span, expr.text, 0, 0, {condition}};
    const Rule& test = query(&agent, condition);
    // No source text can spell this name.
    expr.text = fmt::format("\xFF{}", formula.tests.size());
    expr.args.pop_back();
    std::set<std::string> bound;
    for (const std::uint32_t slot : test.named) {
      const std::string name(test.outline->slots[slot].name.text());
      expr.args.push_back({Form::variable, expr.span, name, 0, 0, {}});
      bound.insert(name);
    }
    for_each_variable(condition, [&](const Expr& variable) {
      if (!shared_.contains(variable.text) || bound.contains(variable.text)) return;
      compilation_.error(variable.span, fmt::format("the variable {} has no value inside this `holds`", variable.text),
                         "each `holds` is solved by itself; put the `not` or the test outside it");
    });
    shared_.merge(bound);
    formula.tests.push_back(
        {&test, compilation_.program.terms.symbol(expr.text, static_cast<std::uint32_t>(expr.args.size()))});
  }

  const Compilation& compilation_;
  Parameters& parameters_;
  const Language& vocabulary_;
  std::string title_;
  /// The variables of the property's earlier state formulas, and those that this one's earlier tests bind.
  std::set<std::string> earlier_;
  std::set<std::string> shared_;
};

}  // namespace

void compile_properties(const Compilation& compilation, const Parsed& parsed, Parameters& parameters,
                        const Language& vocabulary) {
  const Names<ast::Property> names(compilation, "property", parsed, &ast::File::properties);
  for (const ast::Property* declared : names.all())
    PropertyCompiler(compilation, parameters, vocabulary).declare(*declared);
}

}  // namespace tropism
