// Typed expressions: those of programs (de Boer et al., Definition 1), and the assertions that extend them (6 and 7).
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "language/syntax/source.hpp"
#include "language/term/term.hpp"

namespace tropism::classes {

struct Class;

struct Type {
  /// `mistaken` fits everything, so that one mistake is reported once.
  enum class Kind : std::uint8_t { mistaken, null, boolean, integer, belief, agent };

  Kind kind = Kind::mistaken;
  /// An agent's class or interface. Null for an agent of any kind.
  const Class* of = nullptr;
  bool is_sequence = false;

  bool operator==(const Type&) const = default;
  [[nodiscard]] bool is(Kind other) const { return kind == other && !is_sequence; }
  [[nodiscard]] Type element() const { return {.kind = kind, .of = of}; }
};

inline constexpr Type bool_type{.kind = Type::Kind::boolean};
inline constexpr Type int_type{.kind = Type::Kind::integer};
inline constexpr Type belief_type{.kind = Type::Kind::belief};
constexpr Type agent_type(const Class* of) { return {.kind = Type::Kind::agent, .of = of}; }

struct Variable {
  enum class Role : std::uint8_t {
    field,
    local,
    parameter,
    logical,
    bound,  // by a quantifier
    self,
    caller,
    result,
    created,  // the agent that a `new` is about to make
  };

  std::string name;
  Type type;
  Role role = Role::local;
  Span span{};
};

enum class Op : std::uint8_t {
  null,
  truth,     // number: 0 or 1
  number,    //
  constant,  // term: a belief, a declared agent, or text to print
  variable,  //
  field,     // args[0].variable
  believes,  // args[0].args[1]
  complement,
  element,
  length,
  conditional,
  equal,
  less,
  at_most,
  add,
  subtract,
  multiply,
  quotient,
  remainder,
  negation,
  conjunction,
  disjunction,
  implication,
  forall,  // variable, over args[0]; it also ranges over the agents yet to be created in the other args
  exists,
};

struct Node;
using Expr = std::shared_ptr<const Node>;

struct Node {
  Op op = Op::null;
  Type type;
  std::vector<Expr> args{};
  const Variable* variable = nullptr;
  std::int64_t number = 0;
  Term term{};
  /// Of the whole tree, in which a shared part counts each time.
  std::uint64_t size = 1;
  std::uint32_t height = 1;
};

Expr make(Node node);
Expr formula(Op op, std::vector<Expr> args);
Expr truth(bool holds);
Expr use(const Variable& variable);
Expr field_of(Expr agent, const Variable& field);
/// What a variable holds at first: false, 0 or null.
Expr initial_value(Type type);
Expr differ(Expr left, Expr right);
/// Leaves out each `true`, and flattens conjunctions.
Expr all_of(const std::vector<Expr>& formulas);
std::vector<Expr> conjuncts(const Expr& formula);

inline bool is_true(const Expr& expr) { return expr->op == Op::truth && expr->number == 1; }
inline bool is_quantifier(const Expr& expr) { return expr->op == Op::forall || expr->op == Op::exists; }
inline bool is_variable(const Expr& expr, const Variable* variable) {
  return expr->op == Op::variable && expr->variable == variable;
}

template <class Visit>
void for_each_part(const Expr& expr, const Visit& visit) {
  visit(expr);
  for (const Expr& arg : expr->args) for_each_part(arg, visit);
}

/// As the source would have them.
std::string to_string(Type type);
std::string to_string(const Expr& expr);

}  // namespace tropism::classes
