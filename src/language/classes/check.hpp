// From classes as written to the model: names are resolved, and types are checked.
#pragma once

#include <functional>
#include <optional>

#include "language/classes/model.hpp"
#include "language/syntax/ast.hpp"
#include "language/syntax/diagnostics.hpp"

namespace tropism::classes {

/// What classes need to know of the rest of the program.
struct Surroundings {
  Diagnostics& diagnostics;
  /// Works out a term, with the values of its parameters.
  std::function<Term(const ast::Expr&)> constant;
  /// The declaration of the agent with that name, if there is one.
  std::function<const ast::Agent*(Term)> agent;
  /// Whether `U` is a modality.
  bool has_uncertainty = true;
};

void check(const std::vector<const ast::Expr*>& declarations, const Surroundings& surroundings, Model& model);

}  // namespace tropism::classes
