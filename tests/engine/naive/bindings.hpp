// Unification and arithmetic. Bindings are values, so backtracking needs no undoing.
#pragma once

#include <exception>
#include <memory>
#include <optional>

#include "term.hpp"

namespace naive {

struct RuleError : std::exception {};

class Bindings {
 public:
  /// These bindings, extended so that the two terms are equal.
  [[nodiscard]] std::optional<Bindings> unify(const Term& left, const Term& right) const;
  /// Puts in the bound variables and does the arithmetic. Throws RuleError.
  [[nodiscard]] Term evaluate(const Term& term) const;
  /// Likewise, where the result must be ground.
  [[nodiscard]] Term value(const Term& term) const;

 private:
  struct Link {
    Term variable;
    Term value;
    std::shared_ptr<const Link> older;
  };

  [[nodiscard]] const Term* follow(const Term* term) const;
  bool extend(const Term& left, const Term& right);
  bool extend_record(const Term& open, const Term& whole);

  std::shared_ptr<const Link> newest_;
};

}  // namespace naive
