// What an assertion says of the state before a statement (de Boer et al., sections 4.1 and 4.2).
#pragma once

#include <map>

#include "language/classes/model.hpp"

namespace tropism::prove {

using classes::Expr;
using classes::Variable;
using Values = std::map<const Variable*, Expr>;

/// All at once. Like each of these, it gives back the very same expression if nothing in it changes.
Expr substitute(const Expr& expr, const Values& values);

/// For an assignment to an instance variable, `assert`, `retract` or `new`, with the aliases of `self` and of the
/// belief taken into account. `bystander` is an agent known not to be `self`. A created agent is given to no variable.
Expr before_effect(const Expr& expr, const classes::Statement& statement, const Variable& self,
                   const Variable* bystander = nullptr);

/// Gives the free variables of one routine's assertions other values, or else other names.
class Renaming {
 public:
  /// New variables are kept in `store`.
  Renaming(std::deque<Variable>& store, Values given = {}) : values(std::move(given)), store_(store) {}
  Expr operator()(const Expr& expr);
  /// Makes the copy of a variable, with a prime after its name.
  const Expr& of(const Variable& variable);

  Values values;

 private:
  std::deque<Variable>& store_;
};

}  // namespace tropism::prove
