#pragma once

#include <vector>

#include "language/term/bindings.hpp"

namespace tropism {

/// The compound with `change` applied to each argument, from left to right. Of a list, that is each element and the
/// tail, so its length costs no stack.
template <class Change>
Term remake(Bindings& bindings, Term term, Change change) {
  bindings.spend();
  std::vector<Term> parts;
  if (term.sense() != Sense::cons) {
    for (const Term arg : term.args()) parts.push_back(change(arg));
    return bindings.make(term.functor(), parts);
  }
  for (; term.sense() == Sense::cons; term = term.arg(1)) parts.push_back(change(term.arg(0)));
  for (term = change(term); !parts.empty(); parts.pop_back()) term = bindings.make(Sense::cons, {parts.back(), term});
  return term;
}

}  // namespace tropism
