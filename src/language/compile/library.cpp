#include "language/compile/library.hpp"

#include "language/compile/patterns.hpp"
#include "language/term/functions.hpp"

namespace tropism {
namespace {

using ast::Expr;
using ast::Form;

bool is_loop(const Expr& expr) {
  return expr.text == "while" && expr.args.size() == 1 && expr.args[0].form == Form::implication;
}

class Uses {
 public:
  void item(const ast::Item& item) {
    if (item.kind == ast::ItemKind::knowledge) {
      belief(item.parts[0]);
      return condition(item.parts[1]);
    }
    if (item.kind == ast::ItemKind::action) hidden.emplace("action " + item.name.text, item.parts[0].args.size());
    effect(item.parts.back());
  }

  bool is_first_edition;
  Signatures hidden{};

 private:
  void data(const Expr& expr) {
    if (is_library_call(expr)) hidden.emplace(expr.text, expr.args.size());
    for (const Expr& arg : expr.args) data(arg);
  }

  void belief(const Expr& expr) {
    if (expr.text == "reason") hidden.emplace("belief reason", expr.args.size());
    data(expr);
  }

  void condition(const Expr& expr) {
    for (std::size_t index = 0; index < expr.args.size(); ++index) {
      const bool is_goal = is_connective(expr) || expr.text == "forall" ||
                           ((expr.text == "count" || expr.text == "safely") && index == 0) ||
                           (expr.text == "findall" && index == 1);
      is_goal ? condition(expr.args[index]) : data(expr.args[index]);
    }
  }

  void effect(const Expr& expr) {
    if (expr.form == Form::implication) {
      condition(expr.args[0]);
      effect(expr.args[1]);
    } else if (expr.form == Form::after || expr.form == Form::each) {
      effect(expr.args.back());
    } else if (expr.form == Form::conjunction || expr.form == Form::disjunction || expr.form == Form::attempt ||
               (!is_first_edition && is_loop(expr))) {
      for (const Expr& part : expr.args) effect(part);
    } else if (expr.form == Form::compound && expr.text == "I") {
      // An action's name is no belief, but what it carries may become one.
      const Expr& act = expr.args.back();
      const bool awaits = !is_first_edition && act.text == "await" && act.args.size() == 1;
      for (const Expr& arg : act.args) awaits ? condition(arg) : data(arg);
    } else {
      belief(expr);
    }
  }
};

}  // namespace

bool is_library_call(const Expr& expr) {
  if (expr.form != Form::compound) return false;
  if (expr.text == "safely") return expr.args.size() == 1;
  return expr.text == "random" ? expr.args.size() == 1 || expr.args.size() == 3
                               : find_function(expr.text, expr.args.size()) != nullptr;
}

Signatures hidden_in(const Parsed& parsed, const Program& program) {
  Uses uses{program.is_first_edition};
  const auto scan = [&](const ast::Body& body) {
    for (const ast::Item& item : body.items) {
      if (!program.sources[item.span.file].shipped) uses.item(item);
    }
  };
  for (const ast::File& file : parsed.files) {
    for (const ast::Plan& plan : file.plans) scan(plan.body);
    for (const ast::Agent& agent : file.agents) scan(agent.body);
  }
  for (const Symbol* predicate : program.embedding.predicates) uses.hidden.emplace(predicate->name(), predicate->arity);
  for (const Symbol* action : program.embedding.actions)
    uses.hidden.emplace("action " + std::string(action->name()), action->arity);
  for (const auto& [names, imported] : program.imports) {
    if (imported.predicate != nullptr) uses.hidden.emplace(names.second, imported.predicate->arity);
  }
  if (program.is_first_edition) uses.hidden.insert({{"format", 3}, {"field", 3}, {"put", 4}, {"is_record", 1}});
  return uses.hidden;
}

}  // namespace tropism
