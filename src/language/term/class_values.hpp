// Which terms are values of the types that agent classes have.
#pragma once

#include <algorithm>
#include <array>

#include "language/term/term.hpp"

namespace tropism {

inline bool is_class_bool(Term term) {
  return term.kind() == Kind::atom && (term.sense() == Sense::truth || term.text() == "false");
}

inline bool is_class_null(Term term) { return term.kind() == Kind::atom && term.text() == "null"; }

/// A ground literal, but none of those in which an instance keeps its own state.
inline bool is_class_belief(Term term) {
  constexpr auto own_state = std::to_array<std::string_view>({"field", "local", "control", "pending"});
  if (term.sense() == Sense::complement) term = term.arg(0);
  if ((term.kind() != Kind::atom && term.kind() != Kind::compound) || term.sense() != Sense::plain) return false;
  if (term.kind() == Kind::atom) return term.text() != "false" && !is_class_null(term);
  return term.arity() == 1 || std::ranges::find(own_state, term.functor()->name()) == own_state.end();
}

/// `type` is `bool`, `int`, `belief` or `agent`.
inline bool has_class_type(Term term, std::string_view type) {
  if (type == "bool") return is_class_bool(term);
  if (type == "int") return term.kind() == Kind::integer;
  if (type == "belief") return is_class_belief(term);
  return term.sense() != Sense::cons && term.sense() != Sense::nil &&
         (term.kind() != Kind::atom || term.text() != "allother");
}

}  // namespace tropism
