// Bodies: statements are checked and linked, and assertions are put in their places.
#include <fmt/core.h>

#include <utility>

#include "language/classes/checker.hpp"

namespace tropism::classes {

using ast::Form;
using ast::Phrase;
using Sort = Statement::Kind;

namespace {

bool is_call(const ast::Expr& expr) { return is(expr, Phrase::member) && expr.args[1].form == Form::compound; }

Span closing_brace(const ast::Expr& block) { return {block.span.file, block.span.end - 1, block.span.end}; }

}  // namespace

void Checker::body(Routine& routine, const ast::Expr& written) {
  routine_ = &routine;
  exits_.clear();
  std::span items(written.args);
  if (!routine.is_method()) {
    block(items);
    emit({.kind = Sort::end, .span = closing_brace(written)});
    return;
  }
  // The last assertion is the postcondition, unless it stands before the `return`.
  if (!items.empty() && is(items.back(), Phrase::assertion)) {
    annotations_.push_back({&routine, after_return, &items.back()});
    items = items.first(items.size() - 1);
  }
  const bool returns = !items.empty() && is(items.back(), Phrase::returning);
  block(items.first(items.size() - (returns ? 1 : 0)));
  if (returns != routine.has_result) {
    error(returns ? items.back().span : routine.span,
          fmt::format("method `{}` {}", routine.name, returns ? "has no result type" : "does not end with `return`"),
          "a method with a type after its brackets, as in `method size(): int`, ends with `return e;`");
  }
  emit(
      {.kind = Sort::give_back,
       .span = returns ? items.back().span : routine.span,
       .args = {returns && routine.has_result ? expression(items.back().args[0], routine.result->type) : truth(true)}});
}

/// An assertion at its end is left for the caller to place.
void Checker::block(std::span<const ast::Expr> items) {
  for (const ast::Expr& item : items) {
    if (is(item, Phrase::assertion)) {
      flush_assertion();
      assertion_ = &item;
    } else {
      statement(item);
    }
  }
}

std::size_t Checker::emit(Statement made) {
  std::vector<Statement>& statements = routine_->statements;
  const std::size_t index = statements.size();
  for (const auto& [from, exit] : std::exchange(exits_, {{index, &Statement::next}})) statements[from].*exit = index;
  if (assertion_ != nullptr) annotations_.push_back({routine_, index, std::exchange(assertion_, nullptr)});
  statements.push_back(std::move(made));
  return index;
}

void Checker::flush_assertion() {
  if (assertion_ != nullptr) emit({.kind = Sort::claim, .span = assertion_->span});
}

void Checker::statement(const ast::Expr& written) {
  switch (written.phrase) {
    case Phrase::variables:
    case Phrase::logicals:
      return declare_locals(written);
    case Phrase::choice:
      return choice(written);
    case Phrase::loop:
      return loop(written);
    case Phrase::assignment:
      return assignment(written);
    case Phrase::returning:
      return error(written.span, "`return` can only be the last statement of a method",
                   "keep the result in a local variable until then");
    default:
      return command(written);
  }
}

void Checker::declare_locals(const ast::Expr& list) {
  for (const ast::Expr& typed : list.args) {
    const std::string& name = typed.args[0].text;
    require_unused(typed.args[0], in_sight(name) != nullptr || logicals_.contains({routine_, name}) ||
                                      logicals_.contains({routine_->owner, name}));
    if (is(list, Phrase::logicals)) {
      logicals_.try_emplace({routine_, name}, variable(typed, Role::logical));
    } else {
      routine_->locals.push_back(add(variable(typed, Role::local)));
    }
  }
}

void Checker::choice(const ast::Expr& written) {
  const ast::Expr& test = written.args[0];
  const std::size_t head = emit({.kind = Sort::choice,
                                 .span = {test.span.file, written.span.begin, test.span.end},
                                 .args = {expression(test, bool_type)}});
  block(written.args[1].args);
  flush_assertion();
  const Exits after_first = std::exchange(exits_, {{head, &Statement::otherwise}});
  if (written.args.size() == 3) block(written.args[2].args);
  flush_assertion();
  exits_.insert(exits_.end(), after_first.begin(), after_first.end());
}

void Checker::loop(const ast::Expr& written) {
  const ast::Expr& test = written.args[0];
  const std::size_t head = emit({.kind = Sort::loop,
                                 .span = {test.span.file, written.span.begin, test.span.end},
                                 .args = {expression(test, bool_type)}});
  block(written.args[1].args);
  // Control must leave the test before it can come back to it.
  const auto body = std::span(routine_->statements).subspan(head + 1);
  if (std::ranges::all_of(body, [](const Statement& each) { return each.kind == Sort::claim; }))
    emit({.kind = Sort::skip, .span = closing_brace(written)});
  flush_assertion();
  for (const auto& [from, exit] : std::exchange(exits_, {{head, &Statement::otherwise}}))
    routine_->statements[from].*exit = head;
}

void Checker::assignment(const ast::Expr& written) {
  const ast::Expr& target = written.args[0];
  const ast::Expr& value = written.args[1];
  if (!is_call(value) && !is_applied(value, "new")) {
    const Expr worked_out = infer(value);
    const Variable* variable = assignable(target, worked_out->type);
    if (variable == nullptr || !fits(worked_out->type, variable->type, value.span)) return;
    emit({.kind = variable->role == Role::field ? Sort::set_field : Sort::assign,
          .span = written.span,
          .target = variable,
          .args = {worked_out}});
    return;
  }
  Statement made = is_call(value) ? call(value) : creation(value);
  Type given;
  if (made.created != nullptr) given = made.created->type;
  if (!made.methods.empty()) given = made.methods[0]->result->type;
  const Variable* variable = assignable(target, given);
  if (variable == nullptr || !fits(given, variable->type, value.span)) return;
  made.span = written.span;
  made.target = variable;
  if (variable->role != Role::field) {
    emit(std::move(made));
    return;
  }
  // The paper keeps such a value only in a local variable, so this is two statements.
  const Variable* kept = add({fmt::format("{}#{}", variable->name, routine_->locals.size()), given});
  routine_->locals.push_back(made.target = kept);
  emit(std::move(made));
  emit({.kind = Sort::set_field, .span = target.span, .target = variable, .args = {use(*kept)}});
}

const Variable* Checker::assignable(const ast::Expr& target, Type value) {
  if (is(target, Phrase::member) && target.args[0].form == Form::self && target.args[1].form == Form::atom) {
    if (!require_agent(target.args[0])) return nullptr;
    const Variable* field = find_variable(routine_->owner->fields, target.args[1].text);
    if (field == nullptr)
      unknown("instance variable", target.args[1], names_of(routine_->owner->fields), "declare it with `var`");
    return field;
  }
  if (target.form != Form::atom || target.text == "true") {
    error(target.span, "this cannot be assigned to", "an agent assigns only to its local variables and to `self.x`");
    return nullptr;
  }
  if (const Variable* known = in_sight(target.text)) {
    if (known->role == Role::parameter)
      error(target.span, fmt::format("parameter `{}` cannot be assigned to", target.text), "copy it to a local");
    return known;
  }
  require_unused(target,
                 logicals_.contains({routine_, target.text}) || logicals_.contains({routine_->owner, target.text}));
  if (find_variable(routine_->owner->fields, target.text) != nullptr) {
    error(target.span, fmt::format("`{}` is an instance variable", target.text),
          fmt::format("write `self.{0}`, or declare a local with `var {0}: …`", target.text));
  } else if (value == belief_type) {
    error(target.span, "only a parameter can be a Belief", "an agent keeps beliefs with `assert`");
  } else if (value.kind == Type::Kind::null || value == agent_type(nullptr)) {
    error(target.span, fmt::format("the type of `{}` is not known", target.text),
          fmt::format("declare it first, as in `var {}: Name;`", target.text));
  }
  return routine_->locals.emplace_back(add({target.text, value, Role::local, target.span}));
}

void Checker::command(const ast::Expr& written) {
  Statement made;
  if (is_call(written)) {
    made = call(written);
  } else if (is_applied(written, "new")) {
    made = creation(written);
  } else if (is_applied(written, "answer")) {
    made = answer(written);
  } else if (is_applied(written, "print")) {
    made.kind = Sort::print;
    for (const ast::Expr& arg : written.args) {
      const bool is_text = arg.form == Form::string;
      made.args.push_back(is_text ? make({.op = Op::constant, .type = {}, .term = surroundings_.constant(arg)})
                                  : infer(arg));
    }
  } else if ((is_applied(written, "assert") || is_applied(written, "retract")) && written.args.size() == 1) {
    std::ignore = require_agent(written);
    made.kind = written.text == "assert" ? Sort::assert_belief : Sort::retract_belief;
    made.args = {expression(written.args[0], belief_type)};
  } else if (written.form != Form::atom || written.text != "skip") {
    return error(
        written.span, "this is not a statement",
        "write `x := e`, `a.m(…)`, `new(Class)`, `answer(m, …)`, `assert(p)`, `retract(p)`, `print(…)` or `skip`");
  }
  made.span = written.span;
  emit(std::move(made));
}

Statement Checker::call(const ast::Expr& written) {
  const ast::Expr& request = written.args[1];
  Statement made{.kind = Sort::call, .args = {infer(written.args[0])}};
  const Type callee = made.args[0]->type;
  if (callee.of == nullptr) {
    if (callee.kind != Type::Kind::mistaken)
      error(written.args[0].span,
            fmt::format("only an agent of a class or an interface has methods, and this is {}", to_string(callee)),
            "keep a declared agent in a variable of an interface, as in `var o: Oracle; o := oracle;`");
    return made;
  }
  if (written.args[0].form == Form::self)
    error(written.span, "an agent cannot call itself", "it would wait for its own `answer` for ever");
  const Routine* method = known_method(*callee.of, request);
  if (method == nullptr) return made;
  made.methods = {method};
  if (request.args.size() != method->parameters.size()) {
    error(request.span,
          fmt::format("method `{}` takes {} argument{}, not {}", method->name, method->parameters.size(),
                      method->parameters.size() == 1 ? "" : "s", request.args.size()),
          "give one argument for each parameter");
    return made;
  }
  for (std::size_t index = 0; index < request.args.size(); ++index)
    made.args.push_back(expression(request.args[index], method->parameters[index]->type));
  return made;
}

Statement Checker::creation(const ast::Expr& written) {
  if (written.args.size() != 1) {
    error(written.span, "`new` takes the name of a class, and nothing else", "give the new agent values by calling it");
    return {};
  }
  const Class* wanted = known_class(written.args[0]);
  if (wanted == nullptr) return {};
  const auto earlier = std::ranges::count(routine_->statements, Sort::create, &Statement::kind);
  const std::string name = earlier == 0 ? "new" : fmt::format("new{}", earlier + 1);
  return {.kind = Sort::create, .created = add({name, agent_type(wanted), Role::created, written.span})};
}

Statement Checker::answer(const ast::Expr& written) {
  Statement made{.kind = Sort::answer};
  if (!require_agent(written)) return made;
  if (routine_->is_method())
    error(written.span, "a method cannot answer", "an agent answers one request at a time, in its activity");
  if (written.args.empty()) error(written.span, "`answer` names no method", "list the methods that it accepts");
  for (const ast::Expr& name : written.args) {
    if (name.form != Form::atom) {
      error(name.span, "`answer` takes the names of methods", "write `answer(put, get)`");
    } else if (const Routine* method = known_method(*routine_->owner, name);
               method != nullptr && std::ranges::count(made.methods, method) == 0) {
      made.methods.push_back(method);
    }
  }
  return made;
}

const Routine* Checker::known_method(const Class& owner, const ast::Expr& name) const {
  const Routine* method = owner.method(name.text);
  if (method == nullptr)
    unknown("method", name, names_of(owner.methods), fmt::format("declare it in `{}`", owner.name));
  return method;
}

bool Checker::require_agent(const ast::Expr& written) const {
  if (routine_->owner->kind != Class::Kind::initial) return true;
  error(written.span, fmt::format("`main` cannot use `{}`", written.form == Form::self ? "self" : written.text),
        "it has no variables, beliefs or methods of its own; move this into a class");
  return false;
}

void Checker::annotate(const Annotation& annotation) {
  routine_ = annotation.routine;
  const std::span parts(annotation.assertion->args);
  place_ = annotation.statement == after_return ? Place::postcondition : Place::assertion;
  const Expr claimed = expression(parts[0], bool_type);
  Statement* statement = place_ == Place::assertion ? &routine_->statements[annotation.statement] : nullptr;
  (statement != nullptr ? statement->precondition : routine_->postcondition) = claimed;
  (statement != nullptr ? statement->precondition_span : routine_->postcondition_span) = annotation.assertion->span;
  for (const ast::Expr& binding : parts.subspan(1)) {
    if (statement == nullptr || statement->methods.empty())
      return error(binding.span, "only a call or an answer gives values to logical variables", "move it before one");
    const Expr value = infer(binding.args[0]);
    const std::string& logical = binding.args[1].text;
    bool is_known = false;
    for (const Routine* method : statement->methods) {
      auto found = logicals_.find({method, logical});
      if (found == logicals_.end()) found = logicals_.find({method->owner, logical});
      if (found == logicals_.end()) continue;
      is_known = true;
      std::ignore = fits(value->type, found->second.type, binding.span);
    }
    if (!is_known) unknown("logical variable", binding.args[1], {}, "`[a, A]` gives the method's A the value of a");
    statement->bindings.push_back({value, logical});
  }
}

}  // namespace tropism::classes
