#include "tools/prove/conditions.hpp"

#include <fmt/core.h>

#include "language/syntax/excerpt.hpp"
#include "tools/prove/outline.hpp"
#include "tools/prove/outsiders.hpp"
#include "tools/prove/substitution.hpp"

namespace tropism::prove {

using namespace classes;  // NOLINT(google-build-using-namespace)
using Sort = Statement::Kind;
using Part = Variable::Role;

namespace {

struct Point {
  const Routine* routine;
  const Statement* statement;
};

/// The methods whose `caller` a condition may mention, each with the name that this has there.
using Callers = std::vector<std::pair<const Routine*, const Variable*>>;

template <class Wanted>
bool has_part(const Expr& expr, const Wanted& test) {
  return test(expr) || std::ranges::any_of(expr->args, [&](const Expr& arg) { return has_part(arg, test); });
}

/// The conjuncts that no other agent can affect, and that read only such state of `self` as `stays`.
template <class Stays>
Expr lasting(const Expr& formula, const Variable& self, const Stays& stays) {
  std::vector<Expr> kept = conjuncts(formula);
  std::erase_if(kept, [&](const Expr& conjunct) {
    return has_part(conjunct, [&](const Expr& part) {
      if (is_quantifier(part)) return part->variable->type.kind == Type::Kind::agent;
      return (part->op == Op::field || part->op == Op::believes) && !(is_variable(part->args[0], &self) && stays(part));
    });
  });
  return all_of(kept);
}

Expr out_of_reach(const Expr& formula, const Class& owner) {
  return lasting(formula, *owner.self, [](const Expr&) { return true; });
}

bool may_change(const Routine& method, const Expr& read) {
  return std::ranges::any_of(method.statements, [&](const Statement& each) {
    if (read->op == Op::field) return each.kind == Sort::set_field && each.target == read->variable;
    return each.kind == Sort::assert_belief || each.kind == Sort::retract_belief;
  });
}

Values initial_locals(const Routine& routine) {
  Values values;
  for (const Variable* local : routine.locals) values[local] = initial_value(local->type);
  return values;
}

/// A conjunct `Z = e` of a precondition gives Z the value that e has at the start, if nothing else has given it one.
void freeze(const Routine& routine, const Expr& precondition, Renaming& names) {
  const auto is_open = [&](const Expr& part) {
    return part->op == Op::variable && std::ranges::count(routine.logicals, part->variable) > 0 &&
           !names.values.contains(part->variable);
  };
  // A weakest precondition may speak of an agent that is yet to be created.
  const auto has_no_value = [&](const Expr& part) {
    return is_open(part) || (part->op == Op::variable && part->variable->role == Part::created);
  };
  for (const Expr& conjunct : conjuncts_if_survived(precondition)) {
    for (std::size_t side = 0; conjunct->op == Op::equal && side < 2; ++side) {
      const Expr& logical = conjunct->args[side];
      const Expr& value = conjunct->args[1 - side];
      // A value of a wider type would not be one that the variable can have.
      const bool fits = value->type == logical->type || (logical->type.is(Type::Kind::agent) && value->op == Op::null);
      if (is_open(logical) && fits && !has_part(value, has_no_value)) names.values[logical->variable] = names(value);
    }
  }
}

class Generator {
 public:
  Generator(const Program& program, Overflow overflow)
      : overflow_(overflow),
        sources_(program.sources),
        outline_(program.classes, program.sources, overflow),
        outsiders_(program),
        model_(program.classes) {
    for (const Routine* routine : model_.routines()) {
      for (const Statement& statement : routine->statements) points_.push_back({routine, &statement});
    }
    for (const auto& [routine, statement] : points_) {
      if (statement->kind == Sort::call) callers_[statement->methods[0]].insert(routine->owner);
    }
    for (const Class* each : outsiders_.spawned) {
      const Variable& created = made_.variables.emplace_back(Variable{"new", agent_type(each), Part::created});
      spawnings_.push_back({.kind = Sort::create, .span = each->span, .created = &created});
    }
  }

  Conditions run() && {
    for (const Class& each : model_.classes) start(each);
    for (const Point point : points_) local(point);
    for (const Point point : points_) cooperation(point);
    for (const Routine* routine : model_.routines()) {
      // Nothing else would test it, and so a wrong method that is not called yet would pass.
      const Assertion& entry = outline_.at(*routine, 0);
      if (routine->is_method() && entry.is_derived && !invoked_.contains(routine))
        require(Test::local, entry.span, fmt::format("whenever `{}` starts", routine->name),
                {routine->owner->invariant}, substitute(entry.formula, initial_locals(*routine)), Callers{});
    }
    for (const Point point : points_) {
      if (point.statement->kind != Sort::claim) interference(*point.routine, before(point), false);
    }
    for (const Class& each : model_.classes) {
      const auto calls = [&](Point point) {
        return point.routine->owner == &each && point.statement->kind == Sort::call;
      };
      if (std::ranges::any_of(points_, calls)) interference(each.activity, {each.invariant, each.invariant_span}, true);
    }
    return std::move(made_);
  }

 private:
  [[nodiscard]] const Assertion& before(Point point) const {
    return outline_.at(*point.routine, static_cast<std::size_t>(point.statement - point.routine->statements.data()));
  }
  /// What is known of a statement that is carried out.
  [[nodiscard]] Expr executing(Point point) const {
    return all_of({before(point).formula, survival(*point.statement, overflow_)});
  }
  [[nodiscard]] const Assertion& after(Point point) const { return outline_.at(*point.routine, point.statement->next); }
  [[nodiscard]] std::string cite(const Statement& statement) const {
    const std::string_view text = sources_.text(statement.span);
    return fmt::format("{} (line {})", syntax::cited(text.substr(0, text.find('\n'))),
                       sources_.position(statement.span).line);
  }

  void require(Test test, Span span, std::string occasion, const std::vector<Expr>& given, const Expr& goal,
               const Callers& methods) {
    if (is_true(goal)) return;
    Condition& made = made_.all.emplace_back(Condition{test, span, std::move(occasion), all_of(given), goal});
    for (const auto& [method, caller] : methods) {
      if (callers_.contains(method) && !outsiders_.may_call) made.callers[caller] = callers_.at(method);
    }
  }
  void require(Test test, Span span, std::string occasion, const std::vector<Expr>& given, const Expr& goal, Point at) {
    require(test, span, std::move(occasion), given, goal, Callers{{at.routine, at.routine->caller}});
  }

  /// What the activity's precondition asks of a new agent.
  Expr opening(const Class& of, const Expr& agent) {
    Renaming names(made_.variables, initial_locals(of.activity));
    names.values[of.self] = agent;
    const Expr& precondition = outline_.at(of.activity, 0).formula;
    freeze(of.activity, precondition, names);
    return names(precondition);
  }

  /// For an agent that no `new` creates. An unused class is proved as if it were declared.
  void start(const Class& of) {
    const bool is_initial = of.kind == Class::Kind::initial;
    const bool has_new = std::ranges::any_of(points_, [&](Point point) {
      return point.statement->created != nullptr && point.statement->created->type.of == &of;
    });
    const bool has_others = outsiders_.declared.contains(&of) || outsiders_.spawned.contains(&of);
    if (of.kind == Class::Kind::interface || (has_new && !has_others)) return;
    const Expr self = use(*of.self);
    std::vector<Expr> given;
    for (const Class& each : model_.classes) {
      if (each.kind != Class::Kind::ordinary || outsiders_.spawned.contains(&of)) continue;
      const Variable& any = made_.variables.emplace_back(Variable{"a", agent_type(&each), Part::bound});
      if (&each != &of && !outsiders_.spawned.contains(&each) && !outsiders_.declared.contains(&each))
        given.push_back(make({.op = Op::forall, .type = bool_type, .args = {truth(false)}, .variable = &any}));
    }
    for (const Variable* field : of.fields)
      given.push_back(formula(Op::equal, {field_of(self, *field), initial_value(field->type)}));
    const Variable& belief = made_.variables.emplace_back(Variable{"p", belief_type, Part::bound});
    const Expr unbelieved = formula(Op::negation, {formula(Op::believes, {self, use(belief)})});
    if (!is_initial)
      given.push_back(make({.op = Op::forall, .type = bool_type, .args = {unbelieved}, .variable = &belief}));
    require(Test::local, outline_.at(of.activity, 0).span, "at the start", given, opening(of, self), Callers{});
  }

  void local(Point point) {
    const auto& [routine, statement] = point;
    const Assertion& pre = before(point);
    if (statement->kind == Sort::create) {
      const Class& of = *statement->created->type.of;
      require(Test::local, outline_.at(of.activity, 0).span, "when created by " + cite(*statement), {pre.formula},
              before_effect(opening(of, use(*statement->created)), *statement, *of.self), point);
    }
    if (pre.is_derived || statement->kind == Sort::call || statement->kind == Sort::answer ||
        statement->kind == Sort::end)
      return;
    if (statement->kind == Sort::choice || statement->kind == Sort::loop) {
      const Expr& test = statement->args[0];
      const Assertion& otherwise = outline_.at(*routine, statement->otherwise);
      require(Test::local, after(point).span, fmt::format("after {} holds", cite(*statement)), {executing(point), test},
              after(point).formula, point);
      return require(Test::local, otherwise.span, fmt::format("after {} fails", cite(*statement)),
                     {executing(point), formula(Op::negation, {test})}, otherwise.formula, point);
    }
    const Span span = statement->kind == Sort::give_back ? Outline::postcondition(*routine).span : after(point).span;
    require(Test::local, span, "after " + cite(*statement), {pre.formula}, outline_.weakest(*routine, *statement),
            point);
  }

  /// What a caller can rely on while it waits.
  [[nodiscard]] Expr while_waiting(Point call) const {
    const Class& owner = *call.routine->owner;
    return all_of({out_of_reach(executing(call), owner), owner.invariant});
  }

  void cooperation(Point point) {
    const Statement& statement = *point.statement;
    if (statement.kind == Sort::answer && outsiders_.may_call) {
      for (const Routine* method : statement.methods) rendezvous(nullptr, point, *method);
    }
    if (statement.kind != Sort::call) return;
    const Routine& method = *statement.methods[0];
    if (method.owner->kind == Class::Kind::interface) {
      return require(Test::cooperation, after(point).span, "after " + cite(statement), {while_waiting(point)},
                     substitute(after(point).formula, {{statement.target, use(*method.result)}}), point);
    }
    for (const Statement& answer : method.owner->activity.statements) {
      if (answer.kind == Sort::answer && std::ranges::count(answer.methods, &method) > 0)
        rendezvous(&point, {&method.owner->activity, &answer}, method);
    }
  }

  /// The paper's conditions (1) and (2). With no call, the caller is an outsider.
  void rendezvous(const Point* call, Point answer, const Routine& method) {
    invoked_.insert(&method);
    const Variable& self = *method.owner->self;
    const Expr callee = call != nullptr ? call->statement->args[0] : use(self);
    Renaming answering(made_.variables, {{&self, callee}});
    Renaming invoked(made_.variables, initial_locals(method));
    invoked.values[&self] = callee;
    if (call != nullptr) pass_arguments(*call, method, invoked);
    for (const Binding& binding : answer.statement->bindings) {
      if (const Variable* logical = find_variable(method.logicals, binding.logical))
        invoked.values.try_emplace(logical, answering(binding.value));
    }
    for (const Variable* logical : method.logicals) {
      const Variable* shared = call != nullptr ? find_variable(call->routine->logicals, logical->name) : nullptr;
      if (shared != nullptr && shared->type == logical->type) invoked.values.try_emplace(logical, use(*shared));
    }
    const Expr meeting =
        all_of({differ(callee, invoked.of(*method.caller)), differ(callee, initial_value(callee->type))});
    const std::string parties = fmt::format("{} meets {}", call != nullptr ? cite(*call->statement) : "an outside call",
                                            cite(*answer.statement));
    const Point at = call != nullptr ? *call : answer;

    // What is frozen at the start means nothing in the state at the end, so only a copy of the names has it.
    Renaming entering = invoked;
    const Assertion& entry = outline_.at(method, 0);
    freeze(method, entry.formula, entering);
    require(Test::cooperation, entry.span, "when " + parties,
            {call != nullptr ? executing(*call) : truth(true), answering(before(answer).formula), meeting},
            entering(entry.formula), at);

    const Expr unchanged =
        lasting(before(answer).formula, self, [&](const Expr& read) { return !may_change(method, read); });
    const std::vector<Expr> returned{invoked(Outline::postcondition(method).formula), answering(unchanged),
                                     call != nullptr ? while_waiting(*call) : truth(true), meeting};
    const std::string occasion = fmt::format("when `{}` returns, after {}", method.name, parties);
    require(Test::cooperation, after(answer).span, occasion, returned, answering(after(answer).formula), at);
    if (call == nullptr) return;
    require(Test::cooperation, after(*call).span, occasion, returned,
            substitute(after(*call).formula, {{call->statement->target, invoked.of(*method.result)}}), at);
  }

  static void pass_arguments(Point call, const Routine& method, Renaming& invoked) {
    invoked.values[method.caller] = use(*call.routine->owner->self);
    invoked.values[method.result] = use(*method.result);
    for (std::size_t index = 0; index < method.parameters.size(); ++index)
      invoked.values[method.parameters[index]] = call.statement->args[index + 1];
    for (const Binding& binding : call.statement->bindings) {
      if (const Variable* logical = find_variable(method.logicals, binding.logical))
        invoked.values[logical] = binding.value;
    }
  }

  /// The assertion is another agent's, so its names are primed. One that `is_waiting` in a call may be the caller of
  /// the statement's method. No other can: a caller does nothing until the method returns.
  void interference(const Routine& routine, const Assertion& victim, bool is_waiting) {
    if (conjuncts(out_of_reach(victim.formula, *routine.owner)).size() == conjuncts(victim.formula).size()) return;
    Renaming names(made_.variables);
    const Expr claimed = names(victim.formula);
    const Expr other = names.of(*routine.owner->self);
    const Expr its_caller = routine.is_method() ? names.of(*routine.caller) : nullptr;
    const std::pair<const Routine*, const Variable*> its_method{&routine, its_caller ? its_caller->variable : nullptr};
    const std::string_view when = is_waiting ? "during a call, when" : "when";
    for (const Point point : points_) {
      const auto& [active, statement] = point;
      const bool has_effect = statement->kind == Sort::set_field || statement->kind == Sort::create ||
                              statement->kind == Sort::assert_belief || statement->kind == Sort::retract_belief;
      if (!has_effect || (active->owner == routine.owner && routine.owner->kind == Class::Kind::initial)) continue;
      const Expr goal = before_effect(claimed, *statement, *active->owner->self, other->variable);
      if (goal == claimed) continue;
      const Expr self = use(*active->owner->self);
      std::vector<Expr> given{claimed, executing(point), differ(other, self)};
      if (its_caller) given.push_back(differ(its_caller, self));
      if (active->is_method() && !is_waiting) given.push_back(differ(other, use(*active->caller)));
      if (active->is_method() && its_caller && !outsiders_.may_call)
        given.push_back(differ(its_caller, use(*active->caller)));
      require(Test::interference, victim.span, fmt::format("{} another agent does {}", when, cite(*statement)), given,
              goal, Callers{its_method, {active, active->caller}});
    }
    for (const Statement& spawning : spawnings_) {
      const Expr goal = before_effect(claimed, spawning, *other->variable);
      if (goal != claimed)
        require(Test::interference, victim.span,
                fmt::format("{} an outsider spawns a {}", when, spawning.created->type.of->name), {claimed}, goal,
                Callers{its_method});
    }
  }

  Overflow overflow_;
  const Sources& sources_;
  Outline outline_;
  Outsiders outsiders_;
  const Model& model_;
  std::vector<Point> points_;
  std::vector<Statement> spawnings_;
  std::map<const Routine*, std::set<const Class*>> callers_;
  std::set<const Routine*> invoked_;
  Conditions made_;
};

}  // namespace

Conditions conditions_of(const Program& program, Overflow overflow) { return Generator(program, overflow).run(); }

}  // namespace tropism::prove
