// The whole state of a run. Agents and conversations are never freed, so pointers to them stay good.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "evaluator.hpp"
#include "program.hpp"

namespace naive {

struct Agent;
struct Conversation;
struct Intention;

/// A count that rises all through a run, to tell what came first and to tell equal things apart.
using Stamp = std::int64_t;

/// What a rule hands on to the intentions that it forms.
struct Context {
  std::vector<Conversation*> reacts_to;  // innermost first
  std::set<Stamp> pursuits;              // each known by its desire
  Stamp began = 0;                       // of the outermost rule
};

/// `[Agent, Act] effects` after an `I(…)`.
struct Nested {
  Rule rule;
  Bindings bindings;
  Context context;
  std::shared_ptr<const Intention> owner{};  // set once it listens to a conversation
};

struct Thread {
  Term peer;
  Term state = atom("start");
  bool our_turn = false;  // under no_protocol
  int sent = 0;
  int read = 0;
  bool out_of_step = false;  // messages have crossed, or it has timed out
  Stamp entered = 0;
  Stamp overtaken = 0;  // when the peer or a timeout last moved it
};

struct Conversation {
  Term name;
  Term initiator;
  Term protocol;
  std::vector<Thread> threads;
  std::set<Stamp> pursuits;
  std::vector<Nested> listeners;
  bool live = true;
};

struct Belief {
  Term literal;
  std::vector<const Conversation*> lasts_for;  // if any, it goes once none is live
};

struct Desire {
  Term formula;
  Stamp adopted = 0;
  Conversation* origin = nullptr;
};

/// Effects that are still to be done, under the bindings of their branch.
struct Block {
  std::deque<Term> effects;
  Bindings bindings;
  bool is_pass = false;             // of `each` or `while`, so it binds no result
  std::optional<Term> otherwise{};  // of a `try`
};

/// Nothing after a success.
using Reason = std::optional<Term>;

enum class Deed : std::uint8_t { speech, built_in, declared };

struct Intention {
  Deed deed = Deed::declared;
  Term act;  // a speech act has all three arguments
  Context context;
  Conversation* conversation = nullptr;  // the one it belongs to
  bool opens = false;
  std::vector<Nested> nested;
  std::shared_ptr<Intention> step_of;
  std::vector<Block> rest;  // of a running action, innermost last
  Term head;                // of the clause that it runs
  std::vector<std::size_t> results;
  Term asked;              // as written, with the values that its variables had
  Agent* actor = nullptr;  // of an environment's action, who waits for it in `errand`
  std::shared_ptr<Intention> errand;
  bool running = false;
  bool over = false;
  bool dropped = false;
};

using IntentionPtr = std::shared_ptr<Intention>;

struct Message {
  Term sender;
  Term act;  // performative(Receiver, Content, Protocol)
  Term conversation;
  bool opens = false;
  int read = 0;
};

struct Mail {
  enum class Sort : std::uint8_t { message, timeout, broken, wait, outcome };
  Sort sort = Sort::message;
  Message message{};    // of a timeout or a break, only the peer as sender and the conversation
  Stamp entered = 0;    // a timeout is stale unless the thread is still in the state entered then
  Term target{};        // of a timeout
  IntentionPtr wait{};  // or the errand of an outcome, whose act as done is `target`
  Reason reason{};
};

struct Timer {
  double deadline = 0;
  Agent* agent = nullptr;
  Mail mail;
};

/// An act, a timeout or the end of a thread, as tropisms and `DONE` see it.
struct Happening {
  Term agent;
  Term act;
  Conversation* conversation = nullptr;  // none for an own action
  Reason reason{};
};

struct Instance {
  std::size_t trigger = 0;
  Terms values;
  Stamp desire = 0;
  const Conversation* conversation = nullptr;

  bool operator==(const Instance&) const = default;
};

struct Firing {
  Instance instance;
  std::size_t message = 0;  // the newest that matched, as a place in the agent's history
  bool lapsed = false;      // it has not held since
};

struct World {
  ast::File file;
  Acl acl;
  std::vector<std::unique_ptr<Agent>> agents;
  std::vector<Message> post;
  std::vector<std::pair<Term, Mail>> notices;  // of breaks, each with whom it is for; they arrive after the post
  std::vector<IntentionPtr> errands;
  std::vector<std::pair<Agent*, Mail>> outcomes;

  std::vector<Timer> timers;
  double now = 0;
  Stamp stamps = 0;
  int messages_sent = 0;
  std::size_t effort = 0;
  std::size_t most_effort = 0;
  Run run;
};

struct Agent {
  World* world = nullptr;
  Term name;
  Rules rules;
  std::vector<Belief> beliefs;
  Agent* environment = nullptr;
  Terms percepts;
  std::vector<Desire> desires;
  std::vector<IntentionPtr> intentions;     // queued or running
  std::vector<IntentionPtr> dropped_steps;  // their actions fail once the rule that dropped them is done
  std::deque<Conversation> conversations;
  std::vector<Happening> history;  // of messages sent and read
  std::vector<Firing> firings;
  std::set<std::size_t> faulty_triggers;
  std::deque<Mail> mailbox;
  bool busy = true;
  bool stopping = false;
  bool stopped = false;
};

struct TooHeavy : std::exception {};

/// Counts terms compared. The budget is a fraction of a second, and ends the run at the same place on every machine.
inline void spend(const Agent& agent, std::size_t effort) {
  agent.world->effort += effort;
  if (agent.world->effort > agent.world->most_effort) throw TooHeavy();
}

inline Stamp stamp(const Agent& agent) { return ++agent.world->stamps; }

inline void record(World& world, const std::string& kind, Event event) {
  event["event"] = kind;
  event["time"] = show(number(world.now));
  world.run.events.push_back(std::move(event));
}

inline void record_error(const Agent& agent) { record(*agent.world, "error", {{"agent", show(agent.name)}}); }

}  // namespace naive
