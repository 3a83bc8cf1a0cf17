// FIPA's content language SL, and the like expressions of KQML, as terms. docs/fipa.md has the table.
//
// Every term has an expression that reads back as that term. A functor in quotes is never an operator, and three
// functors of our own stand for what SL cannot say.
#pragma once

#include "language/term/functions.hpp"
#include "language/term/terms.hpp"
#include "outside/wire/message.hpp"

namespace tropism::wire {

/// `(tropism-value X)` is X, where SL wants a formula and X is none.
constexpr std::string_view value_functor = "tropism-value";
/// `(tropism-atom "Any text")` is an atom that is no word.
constexpr std::string_view atom_functor = "tropism-atom";
/// `(tropism-cons a b c)` is `[a, b | c]`.
constexpr std::string_view cons_functor = "tropism-cons";

/// SL says who does an action, and a term does not: it is the party that the performative implies.
struct SlSetting {
  Syntax syntax = Syntax::fipa;
  /// With no name, actions are left as they are.
  AgentId actor;
};

/// Whether the term is `action(Actor, _)`.
bool is_action_by(Term term, const AgentId& actor);
/// The action alone, if it is the actor's.
inline Term without_actor(Term term, const AgentId& actor) { return is_action_by(term, actor) ? term.arg(1) : term; }
bool looks_like_number(std::string_view word);

/// The text must be one expression. A list that no name heads becomes a list. Gives no term if it does not parse.
Term read_sl(Terms& terms, std::string_view text, const SlSetting& setting);

/// Where an expression stands. SL allows different things in each.
enum class Slot : std::uint8_t { content, formula, term, action };

void append_sl(std::string& out, Term term, Slot slot, const SlSetting& setting);

}  // namespace tropism::wire
