#pragma once

#include "logic/commitments.hpp"
#include "verify/audit.hpp"
#include "wire/content.hpp"

namespace tropism::audit {

/// The message as a move, whose parties are atoms that spell their names. None if the ACLs lack its act.
inline std::optional<DialogueMove> move_of(Rulebook& rules, const Said& said) {
  if (!said.performative) return std::nullopt;
  Terms& terms = rules.terms();
  for (const Language* language : rules.languages_of(said.sender)) {
    if (!language->has_performative(said.performative.text())) continue;
    return DialogueMove{said.entry.seq,
                        terms.atom(said.sender),
                        terms.atom(said.receiver),
                        said.performative,
                        wire::content_of(terms, said.entry.message),
                        language,
                        said.dialogue};
  }
  return std::nullopt;
}

inline void sweep_if_due(Rulebook& rules, Auditor& auditor, const Commitments& commitments) {
  if (!rules.terms().wants_sweep()) return;
  auditor.mark();
  commitments.mark();
  rules.terms().sweep();
}

}  // namespace tropism::audit
