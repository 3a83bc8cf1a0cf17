// Compiled rules. A condition is a graph of goals, each pointing at what follows it. Effects are a flat list with
// jumps, so an action can pause between any two. Every term in them is a pattern over the rule's one frame.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "language/protocol/language.hpp"
#include "language/syntax/source.hpp"
#include "language/term/functions.hpp"

namespace tropism {

/// The kinds of fact that a condition can read. The middle four mirror the runtime's own records.
enum class Space : std::uint8_t {
  belief,
  desire,
  intention,     // Act @ Conversation, with [] for none
  done,          // DONE(Agent, Act, Conversation)
  state,         // state(Conversation, Peer, State)
  conversation,  // conversation(Conversation, Initiator, Protocol)
  goal,          // each conjunct of each goal in a model, so that they can be looked up
  commitment,    // the public stores and penalties
  formula,       // the solver's own indexes and signals; no rule names it
  percept,       // what it perceives of its environment
};

class Spaces {
 public:
  void add(Space space) { bits_ |= 1U << static_cast<unsigned>(space); }
  void add(Spaces spaces) { bits_ |= spaces.bits_; }
  [[nodiscard]] bool has(Space space) const { return (bits_ >> static_cast<unsigned>(space) & 1U) != 0; }

  [[nodiscard]] bool has(Spaces spaces) const { return (spaces.bits_ & ~bits_) == 0; }

 private:
  std::uint8_t bits_ = 0;
};

struct Goal {
  enum class Op : std::uint8_t {
    solved,      // the end of a whole condition
    proceed,     // the end of a knowledge rule
    literal,     // a is stored or follows from the rules
    formula,     // a is believed, whatever its shape turns out to be
    desire,      // a is an own desire
    mirror,      // a is in `space`
    percept,     // a is perceived, whatever its shape turns out to be
    either,      // inner, then other
    if_bound,    // inner if a is bound, or else other
    is_self,     // a
    negation,    // not inner
    safely,      // the first solution of inner; a rule error is recorded, and is no solution
    count,       // of inner, into a
    findall,     // b over inner, into a
    equal,       // a = b
    unequal,     // a != b
    compare,     // a and b by `comparison`
    member,      // a of b
    between,     // a from b to c
    length,      // of b, into a; likewise the next four
    minimum,     //
    maximum,     //
    sum,         //
    sort,        //
    now,         // into a
    consistent,  // a
    entails,     // a
    lookup,      // a answers b
    function,    // of b and c, into a
    random,      // from b to c, into a
    ask,         // the embedding program for the answers to a
    thaw,        // the task a, into its call b and its answer c; see engine/mind/kept_tables.hpp
    // In the model of b, and its world c; see engine/mind/models.cpp.
    in_model,         // a follows
    plain_in_model,   // a is there, or follows by the rules or from one side
    by_formulas,      // a follows, but not plainly
    follows_newly,    // the same, once a is ground; its lead is in slot 3
    stored_in_model,  // a is there
    entailing_goal,   // c is a goal that entails a
    conjuncts,        // of c, into a
    modelled,         // a, if unbound, is each agent that has a model
  };

  /// What a rule does with the list of a `findall`. Unless it needs it whole, a summary will do (term/summary.hpp).
  enum class ListUse : std::uint8_t { whole, measured, summed };

  Op op = Op::solved;
  ListUse list_use = ListUse::whole;
  Space space = Space::belief;
  Sense comparison = Sense::plain;
  /// Only whether there are solutions, or how many, is asked.
  bool any_order = false;
  Term a;
  Term b;
  Term c;
  const Function* function = nullptr;
  const Goal* next = nullptr;
  const Goal* inner = nullptr;
  const Goal* other = nullptr;
  Span span;
};

struct Rule;

/// Snapshots hold these values.
enum class ActKind : std::uint8_t { speech, declared, variable, print, wait, spawn, stop, fail, await };

/// How many of a step's first arguments may be results. A bit is kept for each, and an environment adds an argument.
constexpr std::uint32_t most_results = 30;

/// A variable of an intended act that may be unbound, and the blank that then stands for it.
struct Gap {
  Term slot;
  Term blank;
  /// Of a result, its place among the arguments.
  std::uint32_t position = 0;
  /// This is its first use, so any value in its slot is from an earlier pass of a loop.
  bool is_fresh = false;
};

/// What an `I(…)` effect intends.
struct Intent {
  enum class Target : std::uint8_t { implied, fresh, named };

  ActKind kind = ActKind::declared;
  Target target = Target::implied;
  Term act;  // an own action, or a speech act's performative
  Term receivers;
  Term content;
  Term protocol;                    // may be none
  const Protocol* named = nullptr;  // unless a variable names it
  Term conversation;                // the C of `@ C` or of `@ new C`
  /// For an `await`, the first is its condition.
  std::vector<const Rule*> nested;
  std::vector<Gap> gaps;
};

struct Effect {
  enum class Op : std::uint8_t {
    believe,         // term
    disbelieve,      // all that match term
    set,             // term
    adopt,           // term
    drop_desire,     // all that match term
    intend,          // intent
    drop_intention,  // all that match term
    branch,          // unless condition holds, go to target
    no_branch,       // an action fails here
    each,            // find all solutions of condition
    next_solution,   // take one, or go to target
    copy,            // term into slot `first`, so that a branch binds only its own copy
    jump,            // to target
    attempt,         // a failure from here until target goes on there, with its reason in slot `first`
  };

  Op op = Op::jump;
  bool needs_conversation = false;  // drop only intentions that belong to one
  std::uint32_t target = 0;
  /// The condition binds the slots [copies, last). Those from `first` on start unbound.
  std::uint32_t copies = 0;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  Term term;
  const Goal* condition = nullptr;
  const Intent* intent = nullptr;
  Span span;
};

/// The `[Agent, Act]` of a tropism. Of an action or a knowledge rule, only `act` is used.
struct Head {
  bool is_message = false;
  Term agent;
  Term act;  // an own action, or a message's performative
  Term receiver;
  Term content;
  Term protocol;
  Term conversation;  // may be none
  /// Slots for `success(A)` and `failed(A)`: the action, and which of the two holds.
  Term outcome_act;
  Term outcome;
};

struct Slot {
  Term name;  // none for the compiler's temporaries
  /// Where it first stands in the source.
  std::uint32_t offset = 0;
  /// How many earlier variables of the rule have the same name. With the name, it is the slot's id in a snapshot.
  std::uint32_t namesakes = 0;
};

struct Mention {
  const Symbol* functor;
  Span span;
};

/// What a rule and those nested in it share.
struct Outline {
  std::vector<Slot> slots;
  Spaces reads;
  bool reads_roster = false;        // it has a `B(allother, …)` or the like
  std::vector<Mention> actions;     // the own actions that it names
  std::vector<Mention> predicates;  // the beliefs that its conditions name
  std::vector<Mention> awaited;     // those that its `await`s name
  std::vector<Mention> unwakeable;  // its uses of `now`, `consistent` and `random`
  std::vector<Mention> spawns;      // plans; null where a variable names one
};

enum class RuleKind : std::uint8_t { statement, knowledge, trigger, tropism, nested, action, query, await };

struct Rule {
  RuleKind kind = RuleKind::statement;
  bool tests_failure = false;
  /// An action's whole body is branches, and its last effect is reached if none holds.
  bool is_guarded = false;
  std::uint32_t frame_size = 0;
  /// How many slots a nested rule takes over from the rule around it.
  std::uint32_t kept_slots = 0;
  Head head;
  /// The slot for `reason(R)`, in a rule that tests `failed(A)`.
  Term reason;
  /// A trigger's condition, a knowledge rule's body, or the arithmetic in another rule's head. May be null.
  const Goal* condition = nullptr;
  std::vector<Effect> effects;
  /// The slots of the named variables that the head and the condition bind.
  std::vector<std::uint32_t> named;
  const Outline* outline = nullptr;
  /// The form of a common rule that holds in the models of others.
  const Rule* in_models = nullptr;
  std::string name;
  Span span;

  /// As `tropism serve`.
  [[nodiscard]] std::string title() const;
  /// How many loops of `each` are open before an effect.
  [[nodiscard]] std::ptrdiff_t loops_around(std::uint32_t effect) const;
};

/// What an ACL asks of the sender of the acts that match the rule's head.
struct Precondition {
  const Rule* rule = nullptr;
  /// The F of each `knows(F)`. The rule's condition is all the rest.
  std::vector<Term> known{};
  /// The condition may also have held when the act was intended.
  bool holds_lately = false;
  /// The reason that an `insincere` event gives.
  std::string demand{};
};

/// Owns the parts of rules, at fixed addresses.
struct RuleStore {
  std::deque<Rule> rules;
  std::deque<Outline> outlines;
  std::deque<Goal> goals;
  std::deque<Intent> intents;
};

}  // namespace tropism
