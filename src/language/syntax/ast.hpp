// A source file as written. Conditions, effects and terms share one shape, because formulas are terms too.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "language/syntax/source.hpp"

namespace tropism::ast {

enum class Form : std::uint8_t {
  atom,         // text; also `true`
  variable,     // text; `_` is anonymous
  integer,      // also durations and negative literals
  real,         //
  string,       // text
  self,         //
  otherwise,    // `else`
  parameter,    // `$text`
  blank,        // `?text`
  compound,     // text(args…); the name may start with a capital, as in B(p) and DONE(a)
  list,         // [args…]
  open_list,    // [args… | Rest], with Rest as the last of args
  record,       // {args[0]: args[1], args[2]: args[3], …}
  open_record,  // likewise, with `| Rest` as the last of args

  disjunction,  // two or more args: a chain without brackets is one node
  conjunction,  // likewise
  implication,
  negation,  // not
  each,
  set,
  attempt,  // try args[0] else args[1]
  after,    // [args[0], args[1]] args[2]
  equal,
  unequal,
  less,
  at_most,
  greater,
  at_least,
  in_conversation,  // args[0] @ args[1]; `@ new` has the atom `new` there
  opening,          // args[0] @ new args[1], where args[1] is a variable
  complement,       // ~

  add,
  subtract,
  multiply,
  divide,
  quotient,   // div
  remainder,  // mod
  minus,      // -X
  function,   // text(args…), where it is evaluated

  phrase,  // only in a class
};

/// The parts of a class that are not terms, with their args.
enum class Phrase : std::uint8_t {
  none,
  agent_class,  // name, members…
  interface,    // name, methods…
  initial,      // block
  variables,    // typed…
  logicals,     // typed…
  invariant,    // formula
  method,       // name, variables, [result type], [block]
  activity,     // block
  typed,        // name, type
  sequence,     // type
  block,        // statements…
  assertion,    // formula, bindings…
  binding,      // variable, logical variable
  assignment,   // target, value
  choice,       // test, block, [block]
  loop,         // test, block
  returning,    // value
  member,       // agent, name or belief or call
  element,      // sequence, index
  conditional,  // test, then, else
  universal,    // typed…, formula
  existential,  // likewise
};

struct Expr {
  Form form = Form::atom;
  Span span;
  std::string text;
  std::int64_t integer = 0;
  double real = 0;
  std::vector<Expr> args;
  Phrase phrase = Phrase::none;
  /// The name of an atom or a compound stands in quotes.
  bool is_quoted = false;
};

struct Name {
  std::string text;
  Span span;
};

struct Performative {
  Name name;
  Name category;
};

/// `reply command -> inform | null.` The word `null` stays among the answers.
struct Reply {
  Name performative;
  std::vector<Name> answers;
};

/// `feasible inform(R, P): condition.`
struct Precondition {
  Span span;
  Expr head;
  Expr condition;

  /// The head without its `@ C`.
  [[nodiscard]] const Expr& act() const { return head.form == Form::in_conversation ? head.args[0] : head; }
};

enum class Mover : std::uint8_t { initiator, participant, timeout };

struct Arc {
  Span span;
  std::vector<Expr> sources;  // atoms or compounds; `start` and `any` are plain atoms
  Expr target;                // an atom or a compound
  Mover mover = Mover::initiator;
  std::vector<Expr> acts;  // each an atom or a compound; for a timeout, the one delay
  std::optional<Expr> test;
};

struct Protocol {
  Name name;
  std::optional<Name> parent;
  bool exclusive = false;
  std::vector<Arc> arcs;
  std::vector<Name> successes;
  std::vector<Name> failures;
};

/// `penalty assertive = 2.`
struct Penalty {
  Name category;
  Expr amount;
};

/// `treat withdraw as retraction.`
struct Treatment {
  Name performative;
  Name reading;
};

struct Acl {
  Name name;
  std::vector<Name> parents;
  std::vector<Performative> performatives;
  std::vector<Reply> replies;
  std::vector<Precondition> preconditions;
  std::vector<Penalty> penalties;
  std::vector<Treatment> treatments;
  std::vector<Protocol> protocols;
};

enum class ItemKind : std::uint8_t {
  statement,  // parts: the formula
  knowledge,  // parts: head, body
  trigger,    // parts: all that follows the colon
  tropism,    // parts: agent, act, effects
  action,     // parts: head (an atom or a compound), effects
  import,     // parts: the path of a CSV file
};

struct Item {
  ItemKind kind = ItemKind::statement;
  Span span;  // from its first word to its full stop
  Name name;  // of a trigger, a tropism, an action or imported facts
  std::vector<Expr> parts;
  /// A knowledge rule that also holds in the models of others.
  bool common = false;
};

struct Body {
  std::vector<Name> parents;
  std::vector<Name> speaks;
  std::optional<Name> inhabits;
  std::vector<Item> items;
};

struct Plan {
  Name name;
  Body body;
};

struct Range {
  Span span;
  Name variable;
  Expr low;  // with no `high`, a list
  std::optional<Expr> high;
};

struct Agent {
  Expr name;
  std::vector<Range> ranges;
  /// It lives outside the program, and its body only says what it speaks.
  bool is_external = false;
  bool is_environment = false;
  Body body;
};

struct Parameter {
  Name name;
  Expr value;
};

struct Expectation {
  Span span;
  Expr agent;
  Expr condition;
};

/// For `verify`: a temporal formula, or what must hold again and again in the runs that count.
struct Property {
  Name name;
  bool is_fairness = false;
  std::vector<Range> ranges;
  Expr formula;
};

struct File {
  std::vector<Name> imports;  // text is the path
  bool uses_commitments = false;
  std::vector<Parameter> parameters;
  std::vector<Acl> acls;
  std::vector<Plan> plans;
  std::vector<Agent> agents;
  std::vector<Expectation> expectations;
  std::vector<Property> properties;
  /// Classes, interfaces and the initial statement.
  std::vector<Expr> classes;
};

}  // namespace tropism::ast
