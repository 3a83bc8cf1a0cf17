// The graph of a compiled condition as the goals of a Prolog clause, and the layout of such goals.
#pragma once

#include "tools/show/prolog_terms.hpp"

namespace tropism {

/// Goals in order. One may have several lines.
using Conjuncts = std::vector<std::string>;

/// One below the other, from the second line on indented by four. None is `true`.
std::string stacked(const Conjuncts& goals);
/// As one argument of a goal.
std::string bracketed(const Conjuncts& goals);
/// `( a ; b )` on several lines. An alternative is from `stacked`, or is two of those around `\n->  `.
std::string choice_of(const std::vector<std::string>& alternatives);

class PrologGoals {
 public:
  PrologGoals(const Outline& outline, PrologTerms& terms) : outline_(outline), terms_(terms) {}

  Conjuncts of(const Goal* first, const Goal* end = nullptr);
  /// Adds a goal whose terms have just been written, after the arithmetic in them.
  void add(std::string goal, Conjuncts& goals);
  /// As `stock(book, N)`.
  std::string call(std::string_view name, std::initializer_list<Term> args);

 private:
  const Goal* after(const Goal* goal);
  std::string choice(const Goal& first);
  std::string comparison(const Goal& goal);
  std::string mirror(const Goal& goal);
  std::string simple(const Goal& goal);
  [[nodiscard]] bool is_slot(Term term, std::string_view name) const;

  const Outline& outline_;
  PrologTerms& terms_;
  /// Where the two sides of each choice meet again.
  std::map<const Goal*, const Goal*> joins_;
};

}  // namespace tropism
