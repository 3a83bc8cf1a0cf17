// The patterns of one compiled rule as Prolog's terms.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "language/compile/rule.hpp"

namespace tropism {

class PrologTerms {
 public:
  /// With no `self`, the agent is the variable `Self`.
  PrologTerms(const Outline& outline, Term self) : outline_(outline), self_(self) {}

  /// Prolog evaluates nothing unasked, so arithmetic becomes a variable, and a goal for `take_sums`.
  std::string text(Term pattern);
  /// The same, to stand beside an operator.
  std::string operand(Term pattern);
  /// The same, where Prolog does evaluate.
  std::string expression(Term pattern);
  /// The goals `T is …` that the terms so far need.
  std::vector<std::string> take_sums() { return std::exchange(sums_, {}); }
  /// The goals that bind `Self` and a family's variables, if those were used.
  [[nodiscard]] std::vector<std::string> identity() const;

  /// The slot is only a copy of the other, and goes by its name.
  void alias(std::uint32_t slot, Term original) { names_[slot] = text(original); }

 private:
  std::string variable(std::uint32_t slot);
  std::string special(Term pattern);
  std::string fresh(const std::string& stem);
  std::string compound(Term pattern);
  std::string list(Term pattern);

  const Outline& outline_;
  Term self_;
  std::map<std::uint32_t, std::string> names_;
  std::set<std::string> taken_;
  std::map<std::string, std::size_t> namesakes_;
  std::string self_name_;
  /// By their place among the family's ranges.
  std::map<std::uint32_t, std::string> members_;
  std::vector<std::string> sums_;
};

}  // namespace tropism
