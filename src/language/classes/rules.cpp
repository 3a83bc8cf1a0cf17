#include "language/classes/rules.hpp"

#include <fmt/format.h>

#include <map>
#include <set>
#include <utility>

#include "language/classes/goals.hpp"
#include "language/syntax/parse.hpp"
#include "language/term/print.hpp"

namespace tropism::classes {
namespace {

using Sort = Statement::Kind;

std::string applied(const std::string& name, const std::vector<std::string>& args) {
  return args.empty() ? name : fmt::format("{}({})", name, fmt::join(args, ", "));
}

/// What `control(at, …)` holds while each statement of the routine is the next.
std::vector<std::string> labels_of(const Routine& routine, const Sources& sources) {
  constexpr std::size_t longest = 60;
  std::vector<std::string> labels;
  std::set<std::uint32_t> places;
  for (const Statement& statement : routine.statements) {
    const auto [line, column] = sources.position(statement.span);
    std::string text(sources.text(statement.span));
    if (const std::size_t room = std::min(longest, text.find('\n')); room < text.size()) {
      const std::size_t gap = text.find_last_of(" \n", room);
      text = gap == std::string::npos ? "..." : text.substr(0, gap) + " ...";
    }
    if (statement.kind == Sort::give_back && !routine.has_result) text = "return";
    if (statement.kind == Sort::skip) text = "skip";
    // An assignment to `self.x` of a call or a creation is two statements that start at one place.
    if (!places.insert(statement.span.begin).second) text += " := its value";
    labels.push_back(statement.kind == Sort::end ? "end" : fmt::format("{}:{} {}", line, column, text));
  }
  return labels;
}

class PlanWriter {
 public:
  PlanWriter(const Class& owner, const Sources& sources, Terms& terms, std::vector<DerivedLine>& lines)
      : owner_(owner), terms_(terms), lines_(lines) {
    labels_[&owner.activity] = labels_of(owner.activity, sources);
    for (const Routine& method : owner.methods) labels_[&method] = labels_of(method, sources);
    for (const Statement& statement : owner.activity.statements) queues_.insert(queue_of(statement));
    queues_.erase("");
  }

  void write() {
    add(owner_.span, fmt::format("{} {} speaks rendezvous {{", owner_.kind == Class::Kind::initial ? "agent" : "plan",
                                 atom(owner_.name)));
    const Goals state(owner_.activity, terms_);
    for (const Variable* field : owner_.fields) item(owner_.span, state.holding(*field, first_value(*field)));
    item(owner_.span, enter(owner_.activity));
    item(owner_.span, "tropism forget: [self, Statement] not DONE(Statement)");
    receive_calls();
    for (const Statement& statement : owner_.activity.statements) execute(owner_.activity, statement);
    for (const Routine& method : owner_.methods) {
      for (const Statement& statement : method.statements) execute(method, statement);
    }
    add(owner_.span, "}");
  }

 private:
  static std::string first_value(const Variable& variable) { return to_string(initial_value(variable.type)); }
  [[nodiscard]] std::string atom(std::string_view name) const { return atom_text(terms_, name); }

  void add(Span origin, std::string line) { lines_.push_back({origin, std::move(line)}); }
  void item(Span span, const std::string& text) { add(span, text + '.'); }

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
  /// A goal that tests a value from outside the classes. The proof relies on it.
  [[nodiscard]] std::string has_type(std::string_view value, Type type) const {
    if (type.of != nullptr && type.of->kind == Class::Kind::ordinary)
      return fmt::format("({0} = null | 'has class'({0}, {1}))", value, atom(type.of->name));
    if (type.is(Type::Kind::agent)) return fmt::format("'has type'({}, agent)", value);
    return fmt::format("'has type'({}, {})", value, type == belief_type ? "belief" : to_string(type));
  }
  /// Stops the instance with a rule error. `parts` are the terms of its reason.
  static std::string halt(std::string_view parts) { return fmt::format("('halt with'([{}]) -> true)", parts); }

  /// A call from outside the classes may be wrong in any way. A flag spares an `answer` from looking at each call.
  void receive_calls() {
    std::vector<std::string> known;
    for (const Routine& method : owner_.methods) {
      std::string fits = "Request = " + request(method);
      for (std::size_t index = 0; index < method.parameters.size(); ++index)
        fits += " & " + has_type(fmt::format("A{}", index), method.parameters[index]->type);
      known.push_back(fmt::format("{} & Method = {}", fits, atom(method.name)));
    }
    const std::string head = "tropism receive: [Caller, call(self, Request) @ C] ";
    const std::string decline = "I(decline(Caller, Request))";
    if (owner_.methods.empty()) return item(owner_.span, head + decline);
    std::string note = "pending(Method, C, Caller, Request) & control(waiting, Method)";
    for (const std::string& queue : queues_)
      note += fmt::format(" & (member(Method, {0}) -> pending({0}, C) | else -> true)", queue);
    item(owner_.span, fmt::format("{}({}) -> {} | else -> {}", head, fmt::join(known, " | "), note, decline));
    item(owner_.span, fmt::format("tropism give_up: [_, ended(self, failure(_)) @ C] not control(serving(C), _) & "
                                  "(pending(Method, C, _, _) -> {})",
                                  take_call()));
  }
  [[nodiscard]] std::string take_call() const {
    return std::string(queues_.empty() ? "" : "not pending(_, C) & ") +
           "not pending(Method, C, _, _) & (not pending(Method, _, _, _) -> not control(waiting, Method) | else -> "
           "true)";
  }

  /// An `answer` of several methods, but not all, has a queue of its own, so that it need not pass over other calls.
  /// Its name is the list of those methods. For any other statement this is empty.
  [[nodiscard]] std::string queue_of(const Statement& statement) const {
    if (statement.methods.size() < 2 || statement.methods.size() == owner_.methods.size()) return {};
    std::set<std::string> names;
    for (const Routine* method : statement.methods) names.insert(atom(method->name));
    return fmt::format("[{}]", fmt::join(names, ", "));
  }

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
      // It may have been intended for a call that was then given up, and again for the next.
      if (statement.kind == Sort::answer) goals.add(fmt::format("control(at, {})", here));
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
    const auto go_on = [&](std::string_view value = "Result") {
      const std::string next = go_to(routine, statement.next);
      return statement.target == nullptr ? next
                                         : fmt::format("set {} & {}", goals.holding(*statement.target, value), next);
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
        return call(statement, goals, statement.methods[0]->has_result ? go_on() : go_on("true"));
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
    std::string wrong_result;
    if (method.has_result) {
      const Term reason = terms_.string(", which is no " + to_string(method.result->type));
      wrong_result =
          fmt::format("not {} -> {} | else -> ", has_type("Result", method.result->type),
                      halt(R"(Callee, " returned ", Result, " for ", Request, )" + tropism::to_string(reason)));
    }
    return fmt::format(
        "((Callee = null | Callee = self) -> {} | else -> I(call(Callee, Request, rendezvous) @ new) & "
        "[Callee, return(self, Result)] ({}{}) & [Callee, ended(self, failure(How))] {})",
        halt(R"(Request, " is called on ", Callee, ", which can never answer")"), wrong_result, go_on,
        halt(R"("the call of ", Request, " on ", Callee, " ended as ", How)"));
  }

  /// The effects of any other statement.
  std::string action(const Routine& routine, const Statement& statement, Goals& goals) const {
    std::string next = go_to(routine, statement.next);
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
    std::vector<std::string> entries;
    for (const Routine* method : statement.methods) {
      std::string effects;
      for (std::size_t index = 0; index < method->parameters.size(); ++index)
        effects += Goals(*method, terms_).holding(*method->parameters[index], fmt::format("A{}", index)) + " & ";
      entries.push_back(fmt::format("Request = {} -> {}{}", request(*method), effects, enter(*method)));
    }
    if (const std::string queue = queue_of(statement); !queue.empty()) goals.add(fmt::format("pending({}, C)", queue));
    if (statement.methods.size() == 1) goals.add("Method = " + atom(statement.methods[0]->name));
    goals.add("pending(Method, C, Caller, Request)");
    return fmt::format("{} & control(serving(C), Caller) & control(resume, {}) & ({})", take_call(),
                       label(owner_.activity, statement.next), fmt::join(entries, " | "));
  }

  const Class& owner_;
  Terms& terms_;
  std::vector<DerivedLine>& lines_;
  std::map<const Routine*, std::vector<std::string>> labels_;
  std::set<std::string> queues_;
};

}  // namespace

std::vector<DerivedLine> write_rules(const Model& model, const Sources& sources) {
  Terms terms;
  std::vector<DerivedLine> lines;
  for (const Class& each : model.classes) {
    if (each.kind != Class::Kind::interface) PlanWriter(each, sources, terms, lines).write();
  }
  return lines;
}

ast::File read_rules(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics) {
  ast::File read = parse_file(sources, file, diagnostics);
  for (ast::Plan& plan : read.plans) plan.name.span = sources.origin(plan.name.span);
  for (ast::Agent& agent : read.agents) agent.name.span = sources.origin(agent.name.span);
  return read;
}

}  // namespace tropism::classes
