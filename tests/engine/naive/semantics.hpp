// The parts of the evaluator, by the file that defines them. They call one another as the language's rules do.
#pragma once

#include <optional>
#include <vector>

#include "world.hpp"

namespace naive {

// beliefs.cpp
Term normal_form(const Term& formula, const Term& believer);
void believe(Agent& agent, const Term& formula, const Conversation* lasts_for = nullptr);
void forget(Agent& agent, const Term& pattern);
void set_belief(Agent& agent, const Term& literal);

// desires.cpp
bool satisfied(const Agent& agent, const Term& formula);
void adopt(Agent& agent, const Term& formula, Conversation* origin);
void drop_satisfied_desires(Agent& agent);

// conditions.cpp
struct Solution {
  Bindings bindings{};
  Stamp desire = 0;                      // the first own desire matched
  std::optional<std::size_t> message{};  // the first `DONE(Agent, Act)` matched, as a place in the history
  bool faulty = false;                   // a rule error, kept at the point where the search met it
};
using Solutions = std::vector<Solution>;

/// Every solution, in order. `outcome` is the own action that the rule is about, if any.
Solutions solve(const Agent& agent, const Term& condition, const Bindings& bindings,
                const Happening* outcome = nullptr);
/// Solves for beliefs alone, calling no built-in.
Solutions believed(const Agent& agent, const Term& formula);
std::optional<Bindings> match_act(const Bindings& bindings, const Term& pattern, const Term& act, bool speech,
                                  const Conversation* conversation);

// effects.cpp
struct Activation {
  Context context{};
  const Happening* cause = nullptr;  // of a tropism or a nested rule
  IntentionPtr action{};             // whose plan this is
};
enum class Progress : std::uint8_t { finished, waiting, failed };

Block block(const Term& effects, const Bindings& bindings);
/// It leaves the outermost block, for its bindings. After a failure, `reason` says why.
Progress carry_out(Agent& agent, std::vector<Block>& rest, const Activation& activation, Reason& reason);
/// Moves on to the `else` of the innermost `try`, if there is one.
bool recover(std::vector<Block>& rest, const Term& reason);
/// With `R = reason` for each `reason(R)`.
Term with_reason(const Term& effects, const Term& reason);
inline Term error_reason() { return compound("error", {Term(Kind::string, "")}); }
void run_rule(Agent& agent, const Term& effects, const Bindings& bindings, const Activation& activation);

// intentions.cpp
IntentionPtr intend(Agent& agent, const Term& written, Bindings& bindings, const Context& context, bool is_step);
void drop_intentions(Agent& agent, const Term& pattern);
/// Fails the actions that have lost a step, and ends the `await`s that hold.
void settle(Agent& agent);
void finish(Agent& agent, const IntentionPtr& intention, const Reason& reason);
bool execute_one(Agent& agent);

// actions.cpp
void start_action(Agent& agent, const IntentionPtr& action);
void go_on_after(Agent& agent, const Intention& step, const Reason& reason);

// environments.cpp
/// Returns whether any has come or gone.
bool update_percepts(Agent& inhabitant);
bool send_errand(Agent& actor, const IntentionPtr& action);
void report_errand(Agent& environment, const Intention& action, const Reason& reason);
void update_inhabitants(World& world);

// tropisms.cpp
void react_to_message(Agent& agent, const Happening& happening, const std::set<Stamp>& pursuits = {});
void react_to_action(Agent& agent, const Intention& intention, const Reason& reason);

// triggers.cpp
bool trigger_all(Agent& agent);

// protocols.cpp
struct Timeout {
  double delay = 0;
  Term target;
};
/// The reply function: the state after this act, if it is allowed.
std::optional<Term> next_state(const Agent& agent, const Conversation& conversation, const Thread& thread,
                               const Term& sender, const Term& act);
std::optional<Timeout> next_timeout(const Agent& agent, const Conversation& conversation, const Thread& thread);
bool ended(const Acl& acl, const Conversation& conversation, const Thread& thread);
bool ended(const Acl& acl, const Conversation& conversation);
bool ended_well(const Acl& acl, const Conversation& conversation, const Thread& thread);
bool role_has(const Acl& acl, const Conversation& conversation, const Term& speaker, const std::string& performative);
bool only_opens(const Acl& acl, const Term& protocol_name, const std::string& performative);

// conversations.cpp
Terms receivers(const Term& act);
Conversation* find_conversation(Agent& agent, const Term& name);
Thread* find_thread(Conversation& conversation, const Term& peer);
Conversation* choose_conversation(const Acl& acl, const Term& act, const Context& context);
Conversation& open_conversation(Agent& agent, const Term& act, const Context& context);
bool forget_ended_conversations(Agent& agent);

// messages.cpp
void send(Agent& agent, const IntentionPtr& intention);
void read_one(Agent& agent);
bool stale(Agent& agent, const Mail& mail);
void end_round(World& world);

// evaluator.cpp
Agent* find_agent(const World& world, const Term& name);
void create_agent(World& world, const ast::Body& body, const Constants& constants);

}  // namespace naive
