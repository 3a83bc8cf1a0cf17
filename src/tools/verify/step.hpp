// What the sandbox finds out: the states of single agents, and the steps between them.
//
// Agents are known by their index in a *scene*: all that exist, which of them have stopped, and the commitment stores.
#pragma once

#include "tools/verify/debts.hpp"
#include "tools/verify/dice.hpp"
#include "tools/verify/saying.hpp"

namespace tropism::verify {

/// One agent's state.
struct Local {
  Id agent = 0;
  bool is_external = false;
  bool is_environment = false;
  /// It may spawn an inhabitant, whose first percepts depend on an environment's state.
  bool needs_environments = false;
  bool has_work = false;
  /// A timeout or the end of a wait is due, and is read before any other mail.
  bool has_notice = false;
  Id timers = 0;
  /// The time until its first deadline, if deadlines are part of its state.
  std::int64_t next_deadline = INT64_MAX;
  /// The conversations that it has a record of, and with them those that its terms name.
  std::vector<Name> records{};
  std::vector<Name> mentions{};
  /// Those with whom it has a thread, or remembers one.
  std::vector<Id> peers{};
  /// Its exclusive conversations, oldest first: the number of each, then its other parties.
  std::vector<std::vector<Id>> claims{};
  bool awaits_admission = false;
  std::vector<Debt> debts{};
};

/// What a sender must know for its act to be sincere. The rest of the system is not in the sandbox, so it is judged
/// later.
struct Knowledge {
  Term formula;
  /// The formula's beliefs that the sender had as it spoke.
  std::vector<Term> own_beliefs{};
};

/// A point within a step at which a rule could test the mind, and a property would see something new.
struct Moment {
  Id outlook = 0;
  bool follows_spawn = false;
};

/// What becomes of an agent's timers, which are numbered in the order in which they were set.
struct TimerChange {
  std::vector<Id> kept{};
  /// The delays of the new ones.
  std::vector<std::int64_t> set{};
};

struct Step {
  Id agent = 0;
  Id local = 0;
  Id scene = 0;
  /// Receivers and items.
  std::vector<std::pair<Id, Id>> sends{};
  std::vector<Id> spawned{};
  /// The other agents that it gives work with no mail.
  std::vector<Id> woken{};
  /// After a step of an environment, each inhabitant and the list of all that it perceives.
  std::vector<std::pair<Id, Term>> percepts{};
  /// How many numbers it took for new conversations.
  Id opened = 0;
  /// The first thing that went wrong, in words.
  std::string fault{};
  std::vector<Knowledge> needs{};
  std::vector<Moment> moments{};
  std::vector<Debt> renewed{};
  TimerChange timers{};
  std::vector<Draw> draws{};
  const Saying* saying = nullptr;
  /// The parties to an exclusive conversation that it opens without waiting. It is possible only if they are free.
  std::vector<Id> claim{};
};

/// The ids of the steps that can come of one cue.
struct Steps {
  Id begin = 0;
  Id end = 0;
  /// The most that any of them has opened.
  Id opened = 0;
};

}  // namespace tropism::verify
