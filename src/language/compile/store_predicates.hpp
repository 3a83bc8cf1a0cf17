// The predicates to which `use commitments.` gives a meaning.
#pragma once

#include <string_view>

namespace tropism {

inline bool is_about_commitments(std::string_view name, std::size_t arity) {
  return name == "obliged" ? arity == 4
                           : arity == 3 && (name == "committed" || name == "violated" || name == "penalty");
}

}  // namespace tropism
