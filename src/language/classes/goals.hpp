// Expressions of a class, as the text of a rule's condition.
#pragma once

#include <span>

#include "language/classes/model.hpp"
#include "language/term/terms.hpp"

namespace tropism::classes {

/// With quotes if it needs them.
std::string atom_text(Terms& terms, std::string_view name);

/// The goals of one condition, which read an instance's state and work out expressions.
class Goals {
 public:
  Goals(const Routine& routine, Terms& terms) : routine_(routine), terms_(terms) {}

  /// The belief that holds a variable.
  [[nodiscard]] std::string holding(const Variable& variable, std::string_view value) const;
  /// A term with no arithmetic in it, which has the value once the goals so far have been solved.
  std::string value(const Expr& expr);
  std::vector<std::string> values(std::span<const Expr> args);
  /// A goal of its own with at most one solution. It evaluates no more than it needs to.
  std::string test(const Expr& expr);
  /// Through a variable, a belief is only data, whatever its name.
  std::string belief(const Expr& expr);

  void add(const std::string& goal) { text_ += (text_.empty() ? "" : " & ") + goal; }
  /// The effects, once the goals have been solved.
  [[nodiscard]] std::string then(const std::string& effects) const;

 private:
  std::string fresh();
  std::string infix(const Expr& expr);

  const Routine& routine_;
  Terms& terms_;
  std::string text_;
  int variables_ = 0;
};

}  // namespace tropism::classes
