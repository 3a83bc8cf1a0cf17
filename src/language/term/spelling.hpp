// Tells a model checker which atoms have their letters read. It gives conversations other numbers than a run would,
// which is sound only while their names are just compared for equality.
#pragma once

#include <functional>

#include "language/term/term.hpp"

namespace tropism {

/// Null unless someone on this thread wants to know.
inline thread_local const std::function<void(Term)>* spelling_listener = nullptr;

/// Of an atom, or of all those in a compound.
inline void note_spelling(Term term) {
  if (spelling_listener != nullptr) [[unlikely]] {
    (*spelling_listener)(term);
  }
}

}  // namespace tropism
