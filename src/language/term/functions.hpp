// The library of built-in conditions that work a result out of ground terms: text, lists, numbers and types.
#pragma once

#include <string_view>

#include "language/term/terms.hpp"

namespace tropism {

struct Function {
  std::string_view name;
  std::uint32_t inputs;
  /// Whether one more argument takes the result.
  bool has_result;
  /// No term if the condition does not hold. Throws RuleError on a term of the wrong kind.
  Term (*apply)(Terms& terms, Term first, Term second);
};

/// Null if there is none.
const Function* find_function(std::string_view name, std::size_t arity);

/// Whether it is a list that ends in `[]`.
bool is_whole_list(Term term);
/// Throws RuleError unless the term is a list.
std::vector<Term> elements_of(Term list);

}  // namespace tropism
