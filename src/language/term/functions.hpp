// The library of built-in conditions that work a result out of ground terms: text, lists, numbers and types.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "language/term/terms.hpp"

namespace tropism {

struct Function {
  std::string_view name;
  std::uint32_t inputs;
  /// Whether one more argument takes the result.
  bool has_result;
  /// With three inputs, `second` is `Second = Third`.
  /// No term if the condition does not hold. Throws RuleError on a term of the wrong kind.
  Term (*apply)(Terms& terms, Term first, Term second);
};

/// Null if there is none.
const Function* find_function(std::string_view name, std::size_t arity);

/// Throws the RuleError that says what is needed instead.
[[noreturn]] void wrong_kind(std::string_view needed, Term given);
/// Throws RuleError unless the term is a string or an atom.
std::string_view text_in(Term term);
/// Text as it is, and any other term as it prints.
void append_as_text(std::string& out, Term term);
/// Throws LimitError if no string can be so long.
void check_text_size(std::size_t bytes);

/// Whether it is a list that ends in `[]`.
bool is_whole_list(Term term);
/// Throws RuleError unless the term is a list.
std::vector<Term> elements_of(Term list);

}  // namespace tropism
