#include "tools/prove/encoding.hpp"

#include <ranges>

#include "language/term/print.hpp"

namespace tropism::prove {

using namespace classes;  // NOLINT(google-build-using-namespace)
using Part = Variable::Role;

namespace {

z3::sort sort_named(z3::context& context, const char* name) {
  return {context, Z3_mk_uninterpreted_sort(context, context.str_symbol(name))};
}

z3::expr_vector vector_of(z3::context& context, std::ranges::range auto&& exprs) {
  z3::expr_vector all(context);
  for (const z3::expr& each : exprs) all.push_back(each);
  return all;
}

/// What a variable of the program holds. To read a stray value as 0 saves an axiom on each agent's fields. The
/// arithmetic, quantifiers and logical variables of assertions have no such bounds.
z3::expr in_64_bits(const z3::expr& any) {
  z3::context& context = any.ctx();
  return z3::ite(context.int_val(INT64_MIN) <= any && any <= context.int_val(INT64_MAX), any, context.int_val(0));
}

}  // namespace

Encoding::Encoding(z3::context& context, const Model& model, const Condition& condition)
    : context_(context),
      model_(model),
      condition_(condition),
      agents_(sort_named(context, "Agent")),
      atoms_(sort_named(context, "Atom")),
      nobody_(context.constant("null", agents_)),
      main_(context.constant("main", agents_)),
      class_of_(context.function("class_of", agents_, context.int_sort())),
      takes_side_(context.function("takes_side", agents_, atoms_, context.bool_sort())),
      side_(context.function("side", agents_, atoms_, context.bool_sort())) {}

z3::expr Encoding::fresh(const z3::sort& sort) { return context_.constant(context_.int_symbol(++fresh_), sort); }

std::vector<z3::sort> Encoding::sorts(Type type) const {
  std::vector<z3::sort> all{agents_};
  if (type.kind == Type::Kind::boolean) all = {context_.bool_sort()};
  if (type.kind == Type::Kind::integer) all = {context_.int_sort()};
  if (type.kind == Type::Kind::belief) all = {atoms_, context_.bool_sort()};
  if (!type.is_sequence) return all;
  for (z3::sort& each : all) each = context_.array_sort(context_.int_sort(), each);
  all.push_back(context_.int_sort());
  return all;
}

Value Encoding::arbitrary(Type type) {
  Value made{context_.bool_val(false), {}};
  for (const z3::sort& sort : sorts(type)) made.parts.push_back(fresh(sort));
  return type.is(Type::Kind::agent) ? agent(made.parts[0]) : made;
}

Value Encoding::null(Type type) {
  if (type.is(Type::Kind::agent) || type.kind == Type::Kind::null) return {context_.bool_val(true), {nobody_}};
  return {context_.bool_val(true), arbitrary(type).parts};
}

Value Encoding::defined(const z3::expr& part) const { return {context_.bool_val(false), {part}}; }

z3::expr Encoding::exists(const z3::expr& agent, const Class* of) const {
  if (of == nullptr || of->kind == Class::Kind::interface) return class_of_(agent) != 0;
  const z3::expr is_one = class_of_(agent) == of->number;
  return of->kind == Class::Kind::initial ? is_one && agent == main_ : is_one;
}

z3::expr Encoding::has_role(const Variable& variable, const z3::expr& agent) const {
  if (variable.role == Part::created) return class_of_(agent) == 0;
  if (const auto known = condition_.callers.find(&variable); known != condition_.callers.end()) {
    z3::expr is_one = context_.bool_val(false);
    for (const Class& each : model_.classes) {
      if (known->second.contains(&each)) is_one = is_one || exists(agent, &each);
    }
    return is_one;
  }
  const z3::expr is_there = exists(agent, variable.type.of);
  return variable.role == Part::self || variable.role == Part::caller ? is_there : is_there || agent == nobody_;
}

z3::expr Encoding::is_in_range(const Value& value, Type type, const std::function<z3::expr(const z3::expr&)>& admits) {
  if (!type.is_sequence) return type.kind == Type::Kind::agent ? admits(value.parts[0]) : context_.bool_val(true);
  const z3::expr& length = value.parts.back();
  if (type.kind != Type::Kind::agent) return length >= 0;
  const z3::expr index = fresh(context_.int_sort());
  return length >= 0 && z3::forall(index, z3::implies(1 <= index && index <= length, admits(value.parts[0][index])));
}

Value Encoding::variable(const Expr& expr) {
  const Variable& variable = *expr->variable;
  if (const auto known = variables_.find(&variable); known != variables_.end()) return known->second;
  Value made = arbitrary(variable.type);
  if (variable.role == Part::logical && !variable.type.is(Type::Kind::agent))
    made.is_null = fresh(context_.bool_sort());
  if (variable.role != Part::logical && variable.type == int_type) made.parts[0] = in_64_bits(made.parts[0]);
  if (variable.role == Part::created) unborn_.push_back(made.parts[0]);
  assumptions_.push_back(is_in_range(made, variable.type, [&](const z3::expr& each) {
    return variable.type.is_sequence ? exists(each, variable.type.of) : has_role(variable, each);
  }));
  if (variable.type.is_sequence)
    known_sequences_.emplace_back(variable.type, Value{context_.bool_val(false), made.parts});
  names_.push_back(expr);
  return variables_.emplace(&variable, made).first->second;
}

Value Encoding::constant(const Expr& expr) {
  const bool is_belief = expr->type == belief_type;
  const bool is_negative = is_belief && expr->term.sense() == Sense::complement;
  const std::string name = tropism::to_string(is_negative ? expr->term.arg(0) : expr->term);
  const auto [known, is_new] =
      (is_belief ? atom_constants_ : agent_constants_).try_emplace(name, fresh(is_belief ? atoms_ : agents_));
  if (is_new) names_.push_back(expr);
  if (is_belief) return {context_.bool_val(false), {known->second, context_.bool_val(!is_negative)}};
  if (is_new)
    assumptions_.push_back(class_of_(known->second) == (expr->type.of != nullptr ? expr->type.of->number : -1));
  return agent(known->second);
}

z3::expr Encoding::assumptions() const {
  z3::expr_vector all = vector_of(context_, assumptions_);
  all.push_back(class_of_(nobody_) == 0);
  z3::expr_vector absent = vector_of(context_, unborn_);
  absent.push_back(nobody_);
  for (const z3::expr_vector& apart : {absent, vector_of(context_, std::views::values(atom_constants_)),
                                       vector_of(context_, std::views::values(agent_constants_))}) {
    if (apart.size() > 1) all.push_back(z3::distinct(apart));
  }
  return z3::mk_and(all);
}

Value Encoding::field(const z3::expr& owner, const Variable& variable) {
  z3::expr has_it = context_.bool_val(false);
  for (const Class& each : model_.classes) {
    if (each.has(&variable)) has_it = has_it || exists(owner, &each);
  }
  const z3::sort range = sorts(variable.type).front();
  const z3::func_decl& function =
      fields_.try_emplace(&variable, context_.function(context_.int_symbol(++fresh_), 1, &agents_, range))
          .first->second;
  const z3::expr held = function(owner);
  if (variable.type.kind != Type::Kind::agent) return {!has_it, {variable.type == int_type ? in_64_bits(held) : held}};
  // Reading a stray value as null saves an axiom that every reference leads to an agent.
  return agent(z3::ite(has_it && exists(held, variable.type.of), held, nobody_));
}

Value Encoding::believes(const z3::expr& owner, const Value& belief) {
  z3::expr has_mind = context_.bool_val(false);
  for (const Class& each : model_.classes) {
    if (each.kind == Class::Kind::ordinary) has_mind = has_mind || exists(owner, &each);
  }
  const z3::expr& atom = belief.parts[0];
  return {!has_mind || belief.is_null, {takes_side_(owner, atom) && side_(owner, atom) == belief.parts[1]}};
}

Value Encoding::element(const Value& sequence, const z3::expr& index) const {
  Value made{sequence.is_null || index < 1 || index > sequence.parts.back(), {}};
  for (std::size_t part = 0; part + 1 < sequence.parts.size(); ++part)
    made.parts.push_back(sequence.parts[part][index]);
  return z3::eq(made.parts[0].get_sort(), agents_) ? agent(z3::ite(made.is_null, nobody_, made.parts[0])) : made;
}

Value Encoding::conditional(const Expr& expr) {
  const z3::expr test = holds(expr->args[0]);
  const auto branch = [&](const Expr& each) {
    return each->type.kind == Type::Kind::null ? null(expr->type) : value(each);
  };
  const Value first = branch(expr->args[1]);
  Value made = branch(expr->args[2]);
  made.is_null = z3::ite(test, first.is_null, made.is_null);
  for (std::size_t part = 0; part < made.parts.size(); ++part)
    made.parts[part] = z3::ite(test, first.parts[part], made.parts[part]);
  return made;
}

Value Encoding::arithmetic(const Expr& expr) {
  const Value left = value(expr->args[0]);
  const Value right = value(expr->args[1]);
  const z3::expr is_null = left.is_null || right.is_null;
  const z3::expr& x = left.parts[0];
  const z3::expr& y = right.parts[0];
  // Z3 keeps a remainder positive. Ours rounds down, as Z3's does for a positive divisor.
  const auto rounded_down = [&] { return z3::ite(y > 0, x / y, (-x) / (-y)); };
  switch (expr->op) {
    case Op::less:
      return defined(!is_null && x < y);
    case Op::at_most:
      return defined(!is_null && x <= y);
    case Op::add:
      return {is_null, {x + y}};
    case Op::subtract:
      return {is_null, {x - y}};
    case Op::multiply:
      return {is_null, {x * y}};
    case Op::quotient:
      return {is_null || y == 0, {rounded_down()}};
    default:
      return {is_null || y == 0, {z3::ite(y > 0, z3::mod(x, y), -z3::mod(-x, -y))}};
  }
}

z3::expr Encoding::equal(const Expr& left, const Expr& right) {
  const Value one = value(left);
  const Value other = value(right);
  if (left->type.kind == Type::Kind::null || right->type.kind == Type::Kind::null) return one.is_null && other.is_null;
  if (left->type.is(Type::Kind::agent)) return one.parts[0] == other.parts[0];
  const bool is_sequence = left->type.is_sequence;
  const z3::expr index = fresh(context_.int_sort());
  z3::expr alike = context_.bool_val(true);
  for (std::size_t part = 0; part + (is_sequence ? 1 : 0) < one.parts.size(); ++part)
    alike = alike &&
            (is_sequence ? one.parts[part][index] == other.parts[part][index] : one.parts[part] == other.parts[part]);
  if (is_sequence) {
    const z3::expr& length = one.parts.back();
    alike = length == other.parts.back() && z3::forall(index, z3::implies(1 <= index && index <= length, alike));
  }
  return z3::ite(one.is_null || other.is_null, one.is_null && other.is_null, alike);
}

/// That the value is in the quantifier's range and its body holds, or for `forall` that it fails.
z3::expr Encoding::instance(const Expr& quantifier, const Value& value) {
  const Variable& bound = *quantifier->variable;
  const z3::expr in_range = is_in_range(value, bound.type, [&](const z3::expr& each) {
    z3::expr is_one = exists(each, bound.type.of);
    for (const Expr& created : std::span(quantifier->args).subspan(1))
      is_one = is_one || each == variable(created).parts[0];
    return is_one;
  });
  // A substitution can put a quantifier inside a copy of itself.
  auto outer = variables_.extract(&bound);
  variables_.emplace(&bound, value);
  const z3::expr body = holds(quantifier->args[0]);
  variables_.erase(&bound);
  variables_.insert(std::move(outer));
  return in_range && (quantifier->op == Op::forall ? !body : body);
}

/// Z3 seldom finds a sequence by itself. These are instances for the known ones, for each with one more element at
/// either end, and for short ones. Each implies that there is a witness, so adding them changes no meaning.
std::vector<z3::expr> Encoding::guesses(const Expr& quantifier) {
  constexpr int longest_short_one = 3;
  const Type type = quantifier->variable->type;
  std::vector<z3::expr> all;
  const auto try_longer = [&](Value sequence, int more, bool at_front) {
    z3::expr_vector elements(context_);
    const z3::expr index = fresh(context_.int_sort());
    for (z3::expr& length = sequence.parts.back(); more-- > 0; length = length + 1) {
      const Value element = arbitrary(type.element());
      for (std::size_t part = 0; part < element.parts.size(); ++part) {
        z3::expr& array = sequence.parts[part];
        array = at_front ? z3::lambda(index, z3::ite(index == 1, element.parts[part], array[index - 1]))
                         : z3::store(array, length + 1, element.parts[part]);
        elements.push_back(element.parts[part]);
      }
    }
    const z3::expr works = instance(quantifier, sequence);
    all.push_back(elements.empty() ? works : z3::exists(elements, works));
  };
  for (const auto& [its_type, known] : std::vector(known_sequences_)) {
    if (its_type != type) continue;
    try_longer(known, 0, false);
    try_longer(known, 1, false);
    try_longer(known, 1, true);
    for (const Expr& created : std::span(quantifier->args).subspan(1)) {
      const z3::expr length = known.parts[1] + 1;
      all.push_back(instance(quantifier,
                             {known.is_null, {z3::store(known.parts[0], length, variable(created).parts[0]), length}}));
    }
  }
  Value empty = arbitrary(type);
  empty.parts.back() = context_.int_val(0);
  for (int length = 0; length <= longest_short_one; ++length) try_longer(empty, length, false);
  return all;
}

z3::expr Encoding::quantified(const Expr& expr) {
  const Value any = arbitrary(expr->variable->type);
  z3::expr has_witness = z3::exists(vector_of(context_, any.parts), instance(expr, any));
  if (expr->variable->type.is_sequence && expr->op == Op::exists && std::exchange(may_guess_, false)) {
    has_witness = has_witness || z3::mk_or(vector_of(context_, guesses(expr)));
    may_guess_ = true;
  }
  return expr->op == Op::forall ? !has_witness : has_witness;
}

z3::expr Encoding::assumed(const Expr& formula) {
  z3::expr_vector all(context_);
  for (const Expr& conjunct : conjuncts(formula)) {
    if (conjunct->op == Op::exists && conjunct->variable->type.is_sequence) {
      const Type type = conjunct->variable->type;
      all.push_back(instance(conjunct, Value(known_sequences_.emplace_back(type, arbitrary(type)).second)));
    } else {
      all.push_back(holds(conjunct));
    }
  }
  may_guess_ = true;
  return z3::mk_and(all);
}

z3::expr Encoding::connective(const Expr& expr) {
  z3::expr_vector args(context_);
  for (const Expr& arg : expr->args) args.push_back(holds(arg));
  if (expr->op == Op::negation) return !args[0];
  if (expr->op == Op::implication) return z3::implies(args[0], args[1]);
  return expr->op == Op::conjunction ? z3::mk_and(args) : z3::mk_or(args);
}

z3::expr Encoding::holds(const Expr& formula) {
  if (formula->type.kind == Type::Kind::null) return context_.bool_val(false);
  const Value truth = value(formula);
  return truth.is_null.is_false() ? truth.parts[0] : !truth.is_null && truth.parts[0];
}

Value Encoding::value(const Expr& expr) {
  const auto arg = [&](std::size_t index) { return value(expr->args[index]); };
  switch (expr->op) {
    case Op::null:
      return null(expr->type);
    case Op::truth:
      return defined(context_.bool_val(expr->number == 1));
    case Op::number:
      return defined(context_.int_val(expr->number));
    case Op::constant:
      return constant(expr);
    case Op::variable:
      return variable(expr);
    case Op::field:
      return field(arg(0).parts[0], *expr->variable);
    case Op::believes: {
      const z3::expr owner = arg(0).parts[0];
      return believes(owner, arg(1));
    }
    case Op::complement: {
      const Value belief = arg(0);
      return {belief.is_null, {belief.parts[0], !belief.parts[1]}};
    }
    case Op::element: {
      Value sequence = arg(0);
      const Value index = arg(1);
      sequence.is_null = sequence.is_null || index.is_null;
      return element(sequence, index.parts[0]);
    }
    case Op::length: {
      const Value sequence = arg(0);
      return {sequence.is_null, {sequence.parts.back()}};
    }
    case Op::conditional:
      return conditional(expr);
    case Op::equal:
      return defined(equal(expr->args[0], expr->args[1]));
    case Op::negation:
    case Op::conjunction:
    case Op::disjunction:
    case Op::implication:
      return defined(connective(expr));
    case Op::forall:
    case Op::exists:
      return defined(quantified(expr));
    default:
      return arithmetic(expr);
  }
}

}  // namespace tropism::prove
