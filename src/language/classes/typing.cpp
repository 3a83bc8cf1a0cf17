// Expressions and assertions are given their meaning and their type.
#include <fmt/core.h>

#include <functional>
#include <ranges>

#include "language/classes/checker.hpp"
#include "language/term/characters.hpp"
#include "language/term/class_values.hpp"
#include "language/term/maths.hpp"
#include "language/term/print.hpp"

namespace tropism::classes {

using ast::Form;
using ast::Phrase;

namespace {

bool is_assignable(Type given, Type wanted) {
  if (given == wanted || given.kind == Type::Kind::mistaken || wanted.kind == Type::Kind::mistaken) return true;
  if (!wanted.is(Type::Kind::agent)) return false;
  const bool takes_any = wanted.of == nullptr || wanted.of->kind == Class::Kind::interface;
  return given.kind == Type::Kind::null || (given == agent_type(nullptr) && takes_any);
}

bool are_comparable(Type left, Type right, bool may_be_null) {
  const auto reaches = [&](Type from, Type to) {
    return is_assignable(from, to) || (may_be_null && from.kind == Type::Kind::null) ||
           (from == agent_type(nullptr) && to.is(Type::Kind::agent));
  };
  return reaches(left, right) || reaches(right, left);
}

/// Such as `X` or `_`, without quotes. In a rule it would match anything.
bool looks_like_variable(const ast::Expr& name) {
  return name.span.end - name.span.begin == name.text.size() && name.text != "true" && !is_plain_name(name.text);
}

const char* advice(Type given, Type wanted) {
  if (given == belief_type && wanted == bool_type)
    return "`query(p)` tells whether p is believed; an assertion has `self.p`";
  if (given == bool_type && wanted == belief_type)
    return "`assert(p)` adds a belief, and its opposite is `~p`; an assertion stands in braces";
  if (given == belief_type && wanted == int_type)
    return "a class has no functions, so a term such as `max(1, 2)` is a belief";
  return "no value changes its type by itself";
}

struct Operator {
  Op op;
  Type operand;
  Type result;
};

const std::map<Form, Operator> operators{
    {Form::add, {Op::add, int_type, int_type}},
    {Form::subtract, {Op::subtract, int_type, int_type}},
    {Form::minus, {Op::subtract, int_type, int_type}},
    {Form::multiply, {Op::multiply, int_type, int_type}},
    {Form::quotient, {Op::quotient, int_type, int_type}},
    {Form::remainder, {Op::remainder, int_type, int_type}},
    {Form::less, {Op::less, int_type, bool_type}},
    {Form::greater, {Op::less, int_type, bool_type}},
    {Form::at_most, {Op::at_most, int_type, bool_type}},
    {Form::at_least, {Op::at_most, int_type, bool_type}},
    {Form::negation, {Op::negation, bool_type, bool_type}},
    {Form::conjunction, {Op::conjunction, bool_type, bool_type}},
    {Form::disjunction, {Op::disjunction, bool_type, bool_type}},
    {Form::implication, {Op::implication, bool_type, bool_type}},
};

}  // namespace

Expr Checker::mistake(Span span, std::string message, std::string hint) const {
  error(span, std::move(message), std::move(hint));
  return make({});
}

bool Checker::fits(Type given, Type wanted, Span span) const {
  if (is_assignable(given, wanted)) return true;
  error(span, fmt::format("{} is needed here, not {}", to_string(wanted), to_string(given)), advice(given, wanted));
  return false;
}

Expr Checker::expression(const ast::Expr& written, Type wanted) {
  const Expr made = infer(written, wanted);
  return fits(made->type, wanted, written.span) ? made : make({});
}

Expr Checker::infer(const ast::Expr& written, Type hint) {
  switch (written.form) {
    case Form::phrase:
      return phrase(written);
    case Form::atom:
      return name(written, hint);
    case Form::self:
      return require_agent(written) ? use(*routine_->owner->self) : make({});
    case Form::integer:
      return make({.op = Op::number, .type = int_type, .number = written.integer});
    case Form::equal:
    case Form::unequal: {
      const auto [left, right] = alike(written.args[0], written.args[1]);
      return written.form == Form::equal ? formula(Op::equal, {left, right}) : differ(left, right);
    }
    case Form::complement: {
      const Expr belief = expression(written.args[0], belief_type);
      if (belief->op == Op::constant) return constant(written, belief_type);
      return make({.op = Op::complement, .type = belief_type, .args = {belief}});
    }
    default:
      break;
  }
  if (is_applied(written, "new"))
    return mistake(written.span, "`new` cannot be part of an expression", "write `a := new(Class);` first");
  if (is_applied(written, "query") && written.args.size() == 1) {
    std::ignore = require_agent(written);
    return formula(Op::believes, {use(*routine_->owner->self), expression(written.args[0], belief_type)});
  }
  return operators.contains(written.form) ? operation(written) : constant(written, hint);
}

Expr Checker::operation(const ast::Expr& written) {
  const auto [op, operand, result] = operators.at(written.form);
  Node node{.op = op, .type = result};
  if (written.form == Form::minus) node.args.push_back(initial_value(int_type));
  for (const ast::Expr& arg : written.args) node.args.push_back(expression(arg, operand));
  if (written.form == Form::greater || written.form == Form::at_least) std::ranges::reverse(node.args);
  return make(std::move(node));
}

std::pair<Expr, Expr> Checker::alike(const ast::Expr& left, const ast::Expr& right) {
  // A bare name may be a belief, if the other side is one.
  const bool right_first = left.form == Form::atom && in_sight(left.text) == nullptr;
  const Expr first = infer(right_first ? right : left);
  const Expr second = infer(right_first ? left : right, first->type);
  if (!are_comparable(first->type, second->type, place_ != Place::program))
    std::ignore = fits(second->type, first->type, right.span);
  return right_first ? std::pair(second, first) : std::pair(first, second);
}

const Variable* Checker::in_sight(std::string_view wanted) {
  for (const Variable* inner : std::views::reverse(bound_)) {
    if (inner->name == wanted) return inner;
  }
  if (place_ == Place::invariant) return nullptr;
  for (const auto* variables : {&routine_->parameters, &routine_->locals}) {
    if (const Variable* found = find_variable(*variables, wanted)) return found;
  }
  if (place_ == Place::program) return nullptr;
  if (wanted == "caller") return routine_->caller;
  if (wanted == "result" && place_ == Place::postcondition) return routine_->result;
  if (const Variable* mentioned = find_variable(routine_->logicals, wanted)) return mentioned;
  for (const void* scope : std::initializer_list<const void*>{routine_, routine_->owner}) {
    if (const auto found = logicals_.find({scope, std::string(wanted)}); found != logicals_.end())
      return routine_->logicals.emplace_back(add(found->second));
  }
  return nullptr;
}

Expr Checker::name(const ast::Expr& written, Type hint) {
  if (written.text == "true" || written.text == "false") return truth(written.text == "true");
  if (written.text == "null") return make({.op = Op::null, .type = {.kind = Type::Kind::null}});
  if (const Variable* variable = in_sight(written.text)) {
    if (variable->role != Role::local || place_ != Place::postcondition) return use(*variable);
    return mistake(written.span, fmt::format("a method's postcondition cannot mention its local `{}`", written.text),
                   "it may mention the parameters, `result`, `caller` and logical variables");
  }
  if (written.text == "new") return mistake(written.span, "`new` needs brackets", "write `a := new(Class);`");
  if (hint == belief_type || surroundings_.agent(surroundings_.constant(written)) != nullptr)
    return constant(written, hint);
  if (find_variable(routine_->owner->fields, written.text) != nullptr) {
    return mistake(written.span, fmt::format("`{}` is an instance variable", written.text),
                   fmt::format("write `self.{}`", written.text));
  }
  std::vector<std::string> known = names_of(routine_->locals);
  std::ranges::copy(names_of(routine_->parameters), std::back_inserter(known));
  unknown("variable", written, known,
          place_ == Place::program
              ? "assign to it first, or declare it with `var`"
              : "declare it with `logical`; only a method has `caller`, and only its last assertion has `result`");
  return make({});
}

Expr Checker::constant(const ast::Expr& written, Type hint) {
  const ast::Expr* varying = nullptr;
  const std::function<void(const ast::Expr&)> search = [&](const ast::Expr& part) {
    const bool is_variable = part.form == Form::atom && (in_sight(part.text) != nullptr || looks_like_variable(part));
    if (part.form == Form::phrase || is_variable) varying = &part;
    for (const ast::Expr& arg : part.args) search(arg);
  };
  search(written);
  if (varying != nullptr && written.form == Form::compound &&
      find_value_function(written.text, written.args.size()) != nullptr) {
    return mistake(written.span, fmt::format("a class has no functions, so `{}(…)` is a belief", written.text),
                   "work the value out with `+`, `-`, `*`, `div`, `mod` and `if … then … else … fi`");
  }
  if (varying != nullptr)
    return mistake(varying->span, "a belief is a ground literal, and cannot hold a variable",
                   "keep values in `self.x`; a name with a capital needs quotes");

  const std::size_t errors = surroundings_.diagnostics.all().size();
  const Term term = surroundings_.constant(written);
  if (errors != surroundings_.diagnostics.all().size()) return make({});
  if (term.kind() == Kind::integer) return make({.op = Op::number, .type = int_type, .number = term.integer()});
  if (is_class_bool(term)) return truth(term.sense() == Sense::truth);
  if (const ast::Agent* agent = hint == belief_type ? nullptr : surroundings_.agent(term)) {
    const Class* of = agent->body.parents.empty() ? nullptr : model_.find_ordinary(agent->body.parents.front().text);
    return make({.op = Op::constant, .type = agent_type(of), .term = term});
  }
  if (!is_class_belief(term)) {
    return mistake(written.span, fmt::format("{} is not a value in a class", brief(term)),
                   "the values are bools, integers, agents, and beliefs such as `p`, `~p` and `at(home)`; `field`, "
                   "`local`, `control` and `pending` hold an instance's own state");
  }
  if (place_ == Place::program && written.form == Form::atom) belief_names_.insert(written.text);
  return make({.op = Op::constant, .type = belief_type, .term = term});
}

Expr Checker::phrase(const ast::Expr& written) {
  if (is(written, Phrase::member)) return member(written);
  if (place_ == Place::program)
    return mistake(written.span, "only an assertion can have this", "a program chooses with an `if` statement");
  if (is(written, Phrase::conditional)) {
    const auto [first, second] = alike(written.args[1], written.args[2]);
    const bool second_is_wider = first->type.kind == Type::Kind::null || second->type == agent_type(nullptr);
    return make({.op = Op::conditional,
                 .type = (second_is_wider ? second : first)->type,
                 .args = {expression(written.args[0], bool_type), first, second}});
  }
  if (!is(written, Phrase::element)) return quantifier(written);
  const Expr sequence = infer(written.args[0]);
  if (!sequence->type.is_sequence && sequence->type.kind != Type::Kind::mistaken)
    return mistake(written.args[0].span, "this is not a sequence", "a binding such as `[a, A]` has a space before it");
  return make(
      {.op = Op::element, .type = sequence->type.element(), .args = {sequence, expression(written.args[1], int_type)}});
}

Expr Checker::quantifier(const ast::Expr& written) {
  const std::size_t outer = bound_.size();
  const auto is_typed = [](const ast::Expr& each) { return is(each, Phrase::typed); };
  for (auto names = std::span(written.args).first(written.args.size() - 1); !names.empty(); names = names.subspan(1)) {
    // As in `forall a, b: C`. With no type at all it is an index, as in the paper.
    const auto typed = std::ranges::find_if(names, is_typed);
    const Type range = typed == names.end() ? int_type : type(typed->args[1]);
    const ast::Expr& bound = is_typed(names[0]) ? names[0].args[0] : names[0];
    require_unused(bound, false);
    bound_.push_back(add({bound.text, range, Role::bound, bound.span}));
    if (range.of != nullptr && range.of->kind == Class::Kind::interface)
      error(typed->args[1].span, "a quantifier cannot range over an interface", "its agents are outside the proof");
  }
  Expr made = expression(written.args.back(), bool_type);
  for (; bound_.size() > outer; bound_.pop_back()) {
    made = make({.op = is(written, Phrase::universal) ? Op::forall : Op::exists,
                 .type = bool_type,
                 .args = {made},
                 .variable = bound_.back()});
  }
  return made;
}

const Variable* Checker::field_in(Type agent, const ast::Expr& selector) const {
  if (selector.form != Form::atom) return nullptr;
  if (agent.of != nullptr) return find_variable(agent.of->fields, selector.text);
  const Variable* found = nullptr;
  for (const Class& each : model_.classes) {
    const Variable* field = find_variable(each.fields, selector.text);
    if (field != nullptr && found != nullptr && field != found)
      error(selector.span, fmt::format("classes give `{}` different types", selector.text), "rename one of them");
    if (field != nullptr) found = field;
  }
  return found;
}

Expr Checker::member(const ast::Expr& written) {
  const ast::Expr& selector = written.args[1];
  if (place_ == Place::program && selector.form == Form::compound)
    return mistake(written.span, "a call cannot be part of an expression", "write `u := a.m(…);` first");
  if (place_ == Place::program && written.args[0].form != Form::self)
    return mistake(written.span, "an agent cannot read another's variables or beliefs", "call one of its methods");
  Expr owner = infer(written.args[0]);
  if (owner->type.kind == Type::Kind::mistaken) return owner;
  if (owner->type.is_sequence && selector.text == "length")
    return make({.op = Op::length, .type = int_type, .args = {owner}});
  if (!owner->type.is(Type::Kind::agent))
    return mistake(written.args[0].span, fmt::format("an agent is needed here, not {}", to_string(owner->type)),
                   "`a.x` is a variable of the agent a, and `a.p` says that it believes p");
  const Class* of = owner->type.of;
  if (of != nullptr ? of->kind == Class::Kind::interface : owner->op == Op::constant)
    return mistake(written.args[0].span, "this agent is outside the proof",
                   "an assertion sees only the state of instances");
  if (const Variable* field = field_in(owner->type, selector)) return field_of(owner, *field);
  // A name that nothing else mentions is far more likely a slip than a belief, unless it is in brackets.
  const bool is_stray = selector.form == Form::atom && selector.span.end == written.span.end &&
                        in_sight(selector.text) == nullptr && !belief_names_.contains(selector.text);
  if (place_ == Place::program || is_stray) {
    unknown("instance variable", selector, of == nullptr ? std::vector<std::string>() : names_of(of->fields),
            place_ == Place::program ? "declare it with `var`; a belief is tested with `query(p)`"
                                     : "a belief that no statement mentions is written in brackets, as in `a.(p)`");
    return make({});
  }
  return formula(Op::believes, {owner, expression(selector, belief_type)});
}

}  // namespace tropism::classes
