// Assertions as formulas of Z3, about one state of the whole system.
//
// Agents are of one sort. `class_of` gives a class's number, 0 for null and for what does not exist yet, and -1 for
// an agent that is no instance. A belief is an atom and a sign, and an agent takes at most one side on each atom.
#pragma once

#include <z3++.h>

#include "tools/prove/conditions.hpp"

namespace tropism::prove {

/// Any expression may be null, as `a.x` is when a is.
struct Value {
  z3::expr is_null;
  /// One for most types, and two for a belief. A sequence has an array for each, and then its length.
  std::vector<z3::expr> parts;
};

class Encoding {
 public:
  Encoding(z3::context& context, const classes::Model& model, const Condition& condition);

  /// As `holds`, for what is given. A sequence that it says exists becomes a guess for those that a goal needs.
  z3::expr assumed(const classes::Expr& formula);
  z3::expr holds(const classes::Expr& formula);
  Value value(const classes::Expr& expr);
  Value field(const z3::expr& owner, const classes::Variable& variable);
  Value believes(const z3::expr& owner, const Value& belief);
  [[nodiscard]] Value element(const Value& sequence, const z3::expr& index) const;
  [[nodiscard]] z3::expr class_of(const z3::expr& agent) const { return class_of_(agent); }
  [[nodiscard]] const z3::expr& nobody() const { return nobody_; }

  /// What the types and roles of the variables and constants met so far say of them.
  [[nodiscard]] z3::expr assumptions() const;
  /// The free variables and the constants, in the order in which they were met.
  [[nodiscard]] const std::vector<classes::Expr>& names() const { return names_; }

 private:
  z3::expr fresh(const z3::sort& sort);
  [[nodiscard]] std::vector<z3::sort> sorts(classes::Type type) const;
  Value arbitrary(classes::Type type);
  Value null(classes::Type type);
  [[nodiscard]] Value defined(const z3::expr& part) const;
  [[nodiscard]] Value agent(const z3::expr& part) const { return {part == nobody_, {part}}; }
  Value variable(const classes::Expr& expr);
  Value constant(const classes::Expr& expr);
  Value conditional(const classes::Expr& expr);
  Value arithmetic(const classes::Expr& expr);
  z3::expr equal(const classes::Expr& left, const classes::Expr& right);
  z3::expr quantified(const classes::Expr& expr);
  z3::expr instance(const classes::Expr& quantifier, const Value& value);
  std::vector<z3::expr> guesses(const classes::Expr& quantifier);
  z3::expr connective(const classes::Expr& expr);
  [[nodiscard]] z3::expr exists(const z3::expr& agent, const classes::Class* of) const;
  [[nodiscard]] z3::expr has_role(const classes::Variable& variable, const z3::expr& agent) const;
  z3::expr is_in_range(const Value& value, classes::Type type, const std::function<z3::expr(const z3::expr&)>& admits);

  z3::context& context_;
  const classes::Model& model_;
  const Condition& condition_;
  z3::sort agents_;
  z3::sort atoms_;
  z3::expr nobody_;
  z3::expr main_;
  z3::func_decl class_of_;
  z3::func_decl takes_side_;
  z3::func_decl side_;
  std::map<const classes::Variable*, Value> variables_;
  std::map<const classes::Variable*, z3::func_decl> fields_;
  std::map<std::string, z3::expr> atom_constants_;
  std::map<std::string, z3::expr> agent_constants_;
  std::vector<z3::expr> unborn_;
  std::vector<z3::expr> assumptions_;
  std::vector<classes::Expr> names_;
  std::vector<std::pair<classes::Type, Value>> known_sequences_;
  /// While a guess is being tried, no further ones are made.
  bool may_guess_ = false;
  int fresh_ = 0;
};

}  // namespace tropism::prove
