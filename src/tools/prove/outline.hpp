// A proof outline with its gaps filled: an assertion for every point of control.
#pragma once

#include <map>

#include "tools/prove/overflow.hpp"

namespace tropism::prove {

struct Assertion {
  classes::Expr formula;
  /// Of the assertion as written, or else of the statement that it stands before.
  Span span;
  /// It is the weakest precondition of what follows, so it needs no local condition.
  bool is_derived = false;
};

class Outline {
 public:
  /// Throws InputError if a derived assertion grows too large.
  Outline(const classes::Model& model, const Sources& sources, Overflow overflow);

  [[nodiscard]] const Assertion& at(const classes::Routine& routine, std::size_t statement) const {
    return assertions_.at(&routine)[statement];
  }
  [[nodiscard]] static Assertion postcondition(const classes::Routine& method);
  /// What must hold before a statement that involves no other agent, for the next assertion to hold after it.
  [[nodiscard]] classes::Expr weakest(const classes::Routine& routine, const classes::Statement& statement) const;

 private:
  [[nodiscard]] classes::Expr weakest_unless_halted(const classes::Routine& routine,
                                                    const classes::Statement& statement) const;

  Overflow overflow_;
  std::map<const classes::Routine*, std::vector<Assertion>> assertions_;
};

}  // namespace tropism::prove
