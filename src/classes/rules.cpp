#include "classes/rules.hpp"

#include <fmt/format.h>

#include <map>
#include <set>
#include <utility>

#include "syntax/parse.hpp"
#include "term/print.hpp"
#include "term/terms.hpp"

namespace tropism::classes {
namespace {

using Sort = Statement::Kind;

std::string_view type_word(Type type) {
  if (type == bool_type) return "bool";
  if (type == int_type) return "int";
  return type == belief_type ? "belief" : "agent";
}

std::string applied(const std::string& name, const std::vector<std::string>& args) {
  return args.empty() ? name : fmt::format("{}({})", name, fmt::join(args, ", "));
}

/// The goals of one condition, which read an instance's state and work out expressions.
class Goals {
 public:
  Goals(const Routine& routine, Terms& terms) : routine_(routine), terms_(terms) {}

  [[nodiscard]] std::string atom(std::string_view name) const { return tropism::to_string(terms_.atom(name)); }

  /// The belief that holds a variable.
  [[nodiscard]] std::string holding(const Variable& variable, std::string_view value) const {
    if (variable.role == Variable::Role::field) return fmt::format("field({}, {})", atom(variable.name), value);
    if (!routine_.is_method()) return fmt::format("local({}, {})", atom(variable.name), value);
    return fmt::format("local({}({}), {})", atom(routine_.name), atom(variable.name), value);
  }

  /// A term with no arithmetic in it, which has the value once the goals so far have been solved.
  std::string value(const Expr& expr) {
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

  /// A goal of its own with at most one solution. It evaluates no more than it needs to.
  std::string test(const Expr& expr) {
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

  /// Through a variable, a belief is only data, whatever its name.
  std::string belief(const Expr& expr) {
    const std::string literal = value(expr);
    if (!literal.starts_with('~')) return literal;
    const std::string result = fresh();
    add(fmt::format("{} = {}", result, literal));
    return result;
  }

  std::vector<std::string> values(std::span<const Expr> args) {
    std::vector<std::string> all;
    for (const Expr& arg : args) all.push_back(value(arg));
    return all;
  }

  void add(const std::string& goal) { text_ += (text_.empty() ? "" : " & ") + goal; }
  /// The effects, once the goals have been solved.
  [[nodiscard]] std::string then(const std::string& effects) const {
    return text_.empty() ? effects : fmt::format("({} -> {})", text_, effects);
  }

 private:
  std::string fresh() { return fmt::format("V{}", ++variables_); }

  std::string infix(const Expr& expr) {
    static const std::map<Op, std::string_view> signs{{Op::equal, "="},      {Op::less, "<"},       {Op::at_most, "<="},
                                                      {Op::add, "+"},        {Op::subtract, "-"},   {Op::multiply, "*"},
                                                      {Op::quotient, "div"}, {Op::remainder, "mod"}};
    const std::string left = value(expr->args[0]);
    return fmt::format("{} {} {}", left, signs.at(expr->op), value(expr->args[1]));
  }

  const Routine& routine_;
  Terms& terms_;
  std::string text_;
  int variables_ = 0;
};

/// What `control(at, …)` holds while each statement of the routine is the next.
std::vector<std::string> labels_of(const Routine& routine, const Sources& sources) {
  constexpr std::size_t longest = 60;
  std::vector<std::string> labels;
  std::set<std::uint32_t> places;
  for (const Statement& statement : routine.statements) {
    const auto [line, column] = sources.position(statement.span);
    std::string text(sources.text(statement.span));
    if (const std::size_t room = std::min(longest, text.find('\n')); room < text.size())
      text.erase(text.find_last_of(" \n", room) + 1).append("...");
    if (statement.kind == Sort::give_back && !routine.has_result) text = "return";
    if (statement.kind == Sort::skip) text = "skip";
    // An assignment to `self.x` of a call or a creation is two statements that start at one place.
    if (!places.insert(statement.span.begin).second) text += " := its value";
    labels.push_back(statement.kind == Sort::end ? "end" : fmt::format("{}:{} {}", line, column, text));
  }
  return labels;
}

/// One item to a line.
struct Text {
  std::string lines;
  std::vector<Span> origins;

  void add(Span origin, std::string_view line) {
    lines.append(line) += '\n';
    origins.push_back(origin);
  }
};

class PlanWriter {
 public:
  PlanWriter(const Class& owner, const Sources& sources, Terms& terms, Text& text)
      : owner_(owner), terms_(terms), text_(text) {
    labels_[&owner.activity] = labels_of(owner.activity, sources);
    for (const Routine& method : owner.methods) labels_[&method] = labels_of(method, sources);
  }

  void write() {
    text_.add(owner_.span, fmt::format("{} {} speaks rendezvous {{",
                                       owner_.kind == Class::Kind::initial ? "agent" : "plan", atom(owner_.name)));
    const Goals state(owner_.activity, terms_);
    for (const Variable* field : owner_.fields) item(owner_.span, state.holding(*field, first_value(*field)));
    item(owner_.span, enter(owner_.activity));
    item(owner_.span, "tropism forget: [self, Statement] not DONE(Statement)");
    receive_calls();
    for (const Statement& statement : owner_.activity.statements) execute(owner_.activity, statement);
    for (const Routine& method : owner_.methods) {
      for (const Statement& statement : method.statements) execute(method, statement);
    }
    text_.add(owner_.span, "}");
  }

 private:
  static std::string first_value(const Variable& variable) { return to_string(initial_value(variable.type)); }
  [[nodiscard]] std::string atom(std::string_view name) const { return tropism::to_string(terms_.atom(name)); }

  void item(Span span, const std::string& text) { text_.add(span, text + '.'); }

  [[nodiscard]] std::string label(const Routine& routine, std::size_t index) const {
    while (routine.statements[index].kind == Sort::claim) index = routine.statements[index].next;
    return atom(labels_.at(&routine)[index]);
  }
  [[nodiscard]] std::string go_to(const Routine& routine, std::size_t index) const {
    return fmt::format("set control(at, {})", label(routine, index));
  }
  [[nodiscard]] std::string enter(const Routine& routine) const {
    std::string effects;
    for (const Variable* local : routine.locals)
      effects += Goals(routine, terms_).holding(*local, first_value(*local)) + " & ";
    return effects + go_to(routine, 0);
  }
  [[nodiscard]] std::string request(const Routine& method) const {
    std::vector<std::string> args;
    for (std::size_t index = 0; index < method.parameters.size(); ++index) args.push_back(fmt::format("A{}", index));
    return applied(atom(method.name), args);
  }
  /// Stops the instance with a rule error. `parts` are the terms of its reason.
  static std::string halt(std::string_view parts) { return fmt::format("('halt with'([{}]) -> true)", parts); }

  /// A call from outside the classes may be wrong in any way. A flag spares an `answer` from looking at each call.
  void receive_calls() {
    std::vector<std::string> known;
    for (const Routine& method : owner_.methods) {
      std::string fits = "Request = " + request(method);
      for (std::size_t index = 0; index < method.parameters.size(); ++index)
        fits += fmt::format(" & 'has type'(A{}, {})", index, type_word(method.parameters[index]->type));
      known.push_back(fmt::format("{} & Method = {}", fits, atom(method.name)));
    }
    item(owner_.span,
         "tropism receive: [Caller, call(self, Request) @ C] " +
             (owner_.methods.empty()
                  ? std::string()
                  : fmt::format("({}) -> pending(Method, C, Caller, Request) & control(waiting, Method) | else -> ",
                                fmt::join(known, " | "))) +
             "I(decline(Caller, Request))");
    if (owner_.methods.empty()) return;
    item(owner_.span,
         "tropism give_up: [_, ended(self, failure(_)) @ C] not control(serving(C), _) & "
         "(pending(Method, C, _, _) -> " +
             std::string(take_call) + ")");
  }
  static constexpr std::string_view take_call =
      "not pending(Method, C, _, _) & (not pending(Method, _, _, _) -> not control(waiting, Method) | else -> true)";

  void execute(const Routine& routine, const Statement& statement) {
    if (statement.kind == Sort::claim || statement.kind == Sort::end) return;
    const std::string here = label(routine, static_cast<std::size_t>(&statement - routine.statements.data()));
    std::string ready = fmt::format("control(at, {})", here);
    if (statement.kind == Sort::answer) {
      std::vector<std::string> waiting;
      for (const Routine* method : statement.methods)
        waiting.push_back(fmt::format("control(waiting, {})", atom(method->name)));
      ready += fmt::format(" & ({})", fmt::join(waiting, " | "));
    }
    Goals goals(routine, terms_);
    std::string intent = built_in(routine, statement, goals);
    if (intent.empty()) {
      const std::string effects = action(routine, statement, goals);
      item(statement.span, fmt::format("action {}: {}", here, goals.then(effects)));
      intent = fmt::format("I({})", here);
    } else {
      intent = goals.then(intent);
    }
    item(statement.span, fmt::format("trigger {}: {} -> {}", here, ready, intent));
  }

  /// For a statement that is a speech act or a built-in action, the effects that intend it.
  std::string built_in(const Routine& routine, const Statement& statement, Goals& goals) const {
    const auto go_on = [&] {
      const std::string next = go_to(routine, statement.next);
      return statement.target == nullptr ? next
                                         : fmt::format("set {} & {}", goals.holding(*statement.target, "Result"), next);
    };
    switch (statement.kind) {
      case Sort::print: {
        std::vector<std::string> args = goals.values(statement.args);
        if (args.empty()) args.emplace_back("\"\"");
        return fmt::format("I({}) & {}", applied("print", args), go_on());
      }
      case Sort::create:
        return fmt::format("I(spawn(?name, {0})) & [self, spawn(Result, _)] (failed(_) -> {1} | else -> {2})",
                           atom(statement.created->type.of->name), halt(R"("there are too many agents")"), go_on());
      case Sort::call:
        return call(statement, goals, go_on());
      case Sort::give_back:
        goals.add("control(resume, Next)");
        return fmt::format(
            "(control(serving(C), Caller) -> I(return(Caller, {}) @ C) | else -> true) & not control(serving(_), _) & "
            "not control(resume, _) & not local({}(_), _) & set control(at, Next)",
            goals.value(statement.args[0]), atom(routine.name));
      default:
        return {};
    }
  }

  std::string call(const Statement& statement, Goals& goals, const std::string& go_on) const {
    const Routine& method = *statement.methods[0];
    goals.add("Callee = " + goals.value(statement.args[0]));
    goals.add("Request = " + applied(atom(method.name), goals.values(std::span(statement.args).subspan(1))));
    const std::string wrong_result =
        method.has_result
            ? fmt::format("not 'has type'(Result, {0}) -> {1} | else -> ", type_word(method.result->type),
                          halt(fmt::format(R"(Callee, " returned ", Result, " for ", Request, ", which is no {}")",
                                           type_word(method.result->type))))
            : "";
    return fmt::format(
        "((Callee = null | Callee = self) -> {} | else -> I(call(Callee, Request, rendezvous) @ new) & "
        "[Callee, return(self, Result)] ({}{}) & [Callee, ended(self, failure(How))] {})",
        halt(R"(Request, " is called on ", Callee, ", which can never answer")"), wrong_result, go_on,
        halt(R"("the call of ", Request, " on ", Callee, " ended as ", How)"));
  }

  /// The effects of any other statement.
  std::string action(const Routine& routine, const Statement& statement, Goals& goals) const {
    const std::string next = go_to(routine, statement.next);
    switch (statement.kind) {
      case Sort::assign:
      case Sort::set_field:
        return fmt::format("set {} & {}", goals.holding(*statement.target, goals.value(statement.args[0])), next);
      case Sort::choice:
      case Sort::loop:
        return fmt::format("({} -> {} | else -> {})", goals.test(statement.args[0]), next,
                           go_to(routine, statement.otherwise));
      case Sort::assert_belief:
        return fmt::format("B({}) & {}", goals.belief(statement.args[0]), next);
      case Sort::retract_belief:
        return fmt::format("not B({}) & {}", goals.belief(statement.args[0]), next);
      case Sort::answer:
        return answer(statement, goals);
      default:
        return next;
    }
  }

  /// It takes the oldest call of a method that it names.
  std::string answer(const Statement& statement, Goals& goals) const {
    std::vector<std::string> names;
    std::vector<std::string> entries;
    for (const Routine* method : statement.methods) {
      names.push_back("Method = " + atom(method->name));
      std::string effects;
      for (std::size_t index = 0; index < method->parameters.size(); ++index)
        effects += Goals(*method, terms_).holding(*method->parameters[index], fmt::format("A{}", index)) + " & ";
      entries.push_back(fmt::format("Request = {} -> {}{}", request(*method), effects, enter(*method)));
    }
    // With calls of only one of them waiting, the index finds the oldest at once.
    const std::string named = fmt::format("({})", fmt::join(names, " | "));
    goals.add(
        fmt::format("(count(control(waiting, Method) & {0}, 1) & control(waiting, Method) & {0} & "
                    "pending(Method, C, Caller, Request) | pending(Method, C, Caller, Request) & {0})",
                    named));
    return fmt::format("{} & control(serving(C), Caller) & control(resume, {}) & ({})", take_call,
                       label(owner_.activity, statement.next), fmt::join(entries, " | "));
  }

  const Class& owner_;
  Terms& terms_;
  Text& text_;
  std::map<const Routine*, std::vector<std::string>> labels_;
};

}  // namespace

void write_rules(const Model& model, Sources& sources, std::uint32_t file) {
  Terms terms;
  Text text;
  for (const Class& each : model.classes) {
    if (each.kind != Class::Kind::interface) PlanWriter(each, sources, terms, text).write();
  }
  sources.derive(file, std::move(text.lines), std::move(text.origins));
}

ast::File read_rules(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics) {
  ast::File read = parse_file(sources, file, diagnostics);
  for (ast::Plan& plan : read.plans) plan.name.span = sources.origin(plan.name.span);
  for (ast::Agent& agent : read.agents) agent.name.span = sources.origin(agent.name.span);
  return read;
}

}  // namespace tropism::classes
