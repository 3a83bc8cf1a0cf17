#include "tools/prove/substitution.hpp"

namespace tropism::prove {

using namespace classes;  // NOLINT(google-build-using-namespace)
using Sort = Statement::Kind;

namespace {

/// Rebuilds from the leaves up.
template <class Change>
Expr rewrite(const Expr& expr, const Change& change) {
  std::vector<Expr> args;
  args.reserve(expr->args.size());
  for (const Expr& arg : expr->args) args.push_back(rewrite(arg, change));
  if (args == expr->args) return change(expr);
  classes::Node node = *expr;
  node.args = std::move(args);
  return change(make(std::move(node)));
}

/// A test that is `true` leaves only the first branch.
Expr choose(const Expr& test, const Expr& first, const Expr& second) {
  return is_true(test) ? first : make({.op = Op::conditional, .type = second->type, .args = {test, first, second}});
}

Expr same(const Expr& left, const Expr& right) {
  const bool is_evident = left->op == Op::variable && is_variable(right, left->variable);
  return is_evident ? truth(true) : formula(Op::equal, {left, right});
}

/// When `belief` is `wanted`, or its complement if `opposed`. Null if it cannot be.
Expr same_belief(const Expr& belief, const Expr& wanted, bool opposed) {
  if (belief->op == Op::constant && wanted->op == Op::constant) {
    const auto negates = [](Term one, Term other) { return one.sense() == Sense::complement && one.arg(0) == other; };
    const bool is_so = opposed ? negates(belief->term, wanted->term) || negates(wanted->term, belief->term)
                               : belief->term == wanted->term;
    return is_so ? truth(true) : nullptr;
  }
  if (!opposed) return same(belief, wanted);
  if (is_true(same(belief, wanted))) return nullptr;
  return same(belief, make({.op = Op::complement, .type = belief_type, .args = {wanted}}));
}

Expr before_update(const Expr& expr, const Statement& statement, const Variable& self, const Variable* bystander) {
  return rewrite(expr, [&](const Expr& part) {
    const bool reads = statement.kind == Sort::set_field ? part->op == Op::field && part->variable == statement.target
                                                         : part->op == Op::believes;
    if (!reads || is_variable(part->args[0], bystander)) return part;
    const Expr& agent = part->args[0];
    const Class* of = agent->type.of;
    if (of != nullptr && of != self.type.of && of->kind != Class::Kind::interface) return part;
    const Expr is_self = same(agent, use(self));
    if (statement.kind == Sort::set_field) return choose(is_self, statement.args[0], part);
    Expr made = part;
    // Beliefs stay consistent, so `assert(p)` drops `~p`.
    const bool asserts = statement.kind == Sort::assert_belief;
    if (const Expr opposed = asserts ? same_belief(part->args[1], statement.args[0], true) : nullptr)
      made = choose(all_of({is_self, opposed}), truth(false), made);
    if (const Expr alias = same_belief(part->args[1], statement.args[0], false))
      made = choose(all_of({is_self, alias}), truth(asserts), made);
    return made;
  });
}

/// Before it exists, only a quantifier or the variable that is assigned can lead to the new agent.
bool may_be(const Expr& agent, const Variable& created) {
  if (agent->op == Op::variable)
    return agent->variable == &created ||
           (agent->variable->role == Variable::Role::bound && agent->type.of == created.type.of);
  if (agent->op == Op::conditional) return may_be(agent->args[1], created) || may_be(agent->args[2], created);
  return agent->op == Op::element && may_be(agent->args[0], created);
}

Expr before_creation(const Expr& expr, const Variable& created) {
  const Class& of = *created.type.of;
  return rewrite(expr, [&](const Expr& part) {
    if (is_quantifier(part) && part->variable->type.of == &of) {
      classes::Node wider = *part;
      wider.args.push_back(use(created));
      return make(std::move(wider));
    }
    const bool reads = part->op == Op::believes || (part->op == Op::field && of.has(part->variable));
    if (!reads || !may_be(part->args[0], created)) return part;
    Expr is_new = same(part->args[0], use(created));
    // Nobody believes or disbelieves a null.
    if (part->op == Op::believes && part->args[1]->op != Op::constant)
      is_new = all_of({is_new, differ(part->args[1], make({.op = Op::null, .type = belief_type}))});
    return choose(is_new, initial_value(part->type), part);
  });
}

}  // namespace

Expr substitute(const Expr& expr, const Values& values) {
  return rewrite(expr, [&](const Expr& part) {
    const auto found = part->op == Op::variable ? values.find(part->variable) : values.end();
    return found == values.end() ? part : found->second;
  });
}

Expr before_effect(const Expr& expr, const Statement& statement, const Variable& self, const Variable* bystander) {
  return statement.kind == Sort::create ? before_creation(expr, *statement.created)
                                        : before_update(expr, statement, self, bystander);
}

const Expr& Renaming::of(const Variable& variable) {
  const auto [found, is_new] = values.try_emplace(&variable);
  if (is_new) {
    Variable& copy = store_.emplace_back(variable);
    copy.name += '\'';
    found->second = use(copy);
  }
  return found->second;
}

Expr Renaming::operator()(const Expr& expr) {
  return rewrite(expr, [&](const Expr& part) {
    return part->op == Op::variable && part->variable->role != Variable::Role::bound ? of(*part->variable) : part;
  });
}

}  // namespace tropism::prove
