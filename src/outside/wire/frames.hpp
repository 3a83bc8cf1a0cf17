// The terms that stand for SL's frames, such as `(agent-identifier :name ann)`, and for its actions.
#pragma once

#include <vector>

#include "language/term/terms.hpp"
#include "outside/wire/message.hpp"

namespace tropism::wire {

/// Whether it is a compound or an atom of that name, in any case.
bool is_named(Term term, std::string_view name);
inline bool is_named(Term term, std::string_view name, std::uint32_t arity) {
  return is_named(term, name) && term.arity() == arity;
}

using Slots = std::vector<std::pair<std::string_view, Term>>;

Term frame(Terms& terms, std::string_view name, const Slots& slots);
/// No term if it has no such slot.
Term slot_of(Term frame, std::string_view name);

Term identifier(Terms& terms, const AgentId& agent);
/// Of an agent that is given by its name or by an identifier.
Term name_of_agent(Term agent);

/// The action alone, whoever is to do it.
inline Term deed_of(Term term) { return is_named(term, "action", 2) ? term.arg(1) : term; }
/// The action that an inform-done, an inform-result or a reason is about.
Term subject_of(Term content);

}  // namespace tropism::wire
