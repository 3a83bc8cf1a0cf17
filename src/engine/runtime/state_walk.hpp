// The one walk over an agent's state. Saving, loading and marking for a sweep are each a `Walker`, and the model
// checker saves and loads its states by the first two.
//
// Each function binds all the fields of a record, so a new field does not compile until it is given its place here.
// The order is that of a snapshot, which docs/store.md describes.
#pragma once

#include "engine/runtime/arbiter.hpp"

namespace tropism {

/// For the fields that a load works out again, or that are empty between rounds.
inline void not_stored(const auto&... /*fields*/) {}

/// Added to the kind of an act, if its results and its ticket follow.
constexpr std::uint32_t has_results_or_ticket = 16;

template <class Walker>
void walk(Walker& walker, std::uint32_t& number) {
  walker.numbers(number);
}

template <class Walker>
void walk(Walker& walker, Lease& lease) {
  auto& [belief, age] = lease;
  walker.ground(belief);
  walker.numbers(age);
}

template <class Walker>
void walk(Walker& walker, Context& context) {
  auto& [conversation, outer, pursuit, began] = context;
  walker.reactions(conversation, outer);
  walker.pursuit(pursuit);
  walker.numbers(began);
}

template <class Walker>
void walk(Walker& walker, Nested& nested) {
  auto& [rule, frame] = nested;
  walker.rule(rule, frame);
}

template <class Walker>
void walk(Walker& walker, Listener& listener) {
  auto& [nested, context, intention] = listener;
  walk(walker, nested);
  walk(walker, context);
  walker.numbers(intention);
}

template <class Walker>
void walk(Walker& walker, Pause& pause) {
  auto& [rule, next_effect, frame, pending] = pause;
  walker.rule(rule, frame);
  walker.step(*rule, next_effect, pending);
}

template <class Walker>
void walk(Walker& walker, Thread& thread, const Protocol& protocol) {
  auto& [peer, peer_agent, standing, moved, sent, read, number, overtaken, absent, unreported, reported, timer,
         mirror] = thread;
  walker.ground(peer);
  walker.standing(standing, protocol);
  walker.numbers(moved, sent, read, number);
  walker.flags(overtaken, absent);
  walker.timer(timer);
  not_stored(peer_agent, unreported, reported, mirror);
}

/// What is known of any conversation that is still spoken of, and what only a live one has.
enum class Portion : std::uint8_t { core, live };

template <class Walker>
void walk(Walker& walker, Conversation& conversation, Portion portion) {
  auto& [role, live, succeeded, unended, protocol, initiator, number, local_id, key, name, pursuit, step, next_ended,
         mirror, visit, threads, by_peer, listeners, listener_index, leases, history] =
      static_cast<ConversationFields&>(conversation);
  not_stored(live, succeeded, unended, key, step, next_ended, mirror, visit, by_peer);
  if (portion == Portion::live) {
    walker.pursuit(pursuit);
    walker.list(leases);
    walker.history(conversation, history);
    return walker.list(listeners);
  }
  walker.protocol(protocol);
  walker.require(protocol != nullptr);
  walker.choice(role, Role::participant);
  walker.agent(initiator);
  if (initiator == nullptr) return walker.atom(name);
  walker.cached(name);
  walker.numbers(number, local_id);
  walker.threads(conversation, threads);
}

template <class Walker>
void walk(Walker& walker, Intention& intention) {
  auto& [kind, phase, opens, answers, was_feasible, depth, results, ticket, id, act, receivers, content, reason,
         protocol, conversation, context, nested, parent, step, pause, timer, lookout, mirror] =
      static_cast<IntentionFields&>(intention);
  walker.act_kind(kind, results, ticket);
  walk(walker, context);
  walker.numbers(id);
  walker.choice(phase, Intention::Phase::held);
  walker.intention(parent);
  walker.ground(act);
  if (kind == ActKind::speech) {
    walker.ground(receivers);
    walker.ground(content);
    walker.protocol(protocol);
    walker.conversation(conversation);
    walker.opening(opens, answers, was_feasible);
  }
  walker.list(nested);
  walker.timer(timer);
  walker.optional(pause);
  walker.lookout(lookout.get());
  not_stored(depth, reason, step, mirror);
}

template <class Walker>
void walk(Walker& walker, Mail& mail) {
  auto& [kind, opens, overtaken, thread, read, serial, number, performative, content, postscript] =
      static_cast<Header&>(mail);
  auto& [sender, receiver, receiver_name, initiator, protocol, wait] = static_cast<MailFields&>(mail);
  not_stored(receiver, receiver_name);
  walker.choice(kind, Mail::Kind::outcome);
  walker.numbers(serial);
  if (kind == Mail::Kind::waited) return walker.intention(wait);
  walker.agent(initiator);
  walker.require(initiator != nullptr);
  walker.numbers(number, thread);
  if (kind >= Mail::Kind::errand) {
    walker.ground(content);
    walker.flags(opens);
  }
  if (kind != Mail::Kind::message) return;
  walker.agent(sender);
  walker.protocol(protocol, sender);
  walker.atom(performative);
  walker.ground(content);
  walker.numbers(read);
  walker.flags(opens);
  walker.postscript(postscript, overtaken);
}

/// After its conversation has been named.
template <class Walker>
void walk(Walker& walker, Claim& claim) {
  auto& [conversation, stage, was_parked, serial, waits, seats, parked, ahead_initiator, ahead_number] = claim;
  walker.choice(stage, Claim::Stage::ongoing);
  walker.flags(was_parked);
  walker.agent(ahead_initiator);
  walker.numbers(ahead_number);
  not_stored(conversation, serial, waits, seats, parked);
}

template <class Walker>
void walk(Walker& walker, Agent& agent) {
  auto& [rules, name, number, clock, draws, facts, unsettled, agenda, premises, model_formulas, roster_seen,
         has_had_desire_trees] = static_cast<Mind&>(agent);
  auto& [index, is_external, has_work, stopping, stopped, is_suspended, is_remote, node, comings_and_goings, mirrored,
         exclusive_sides, mailbox, queue, running, stirred, errands, faulted_percepts, conversations,
         conversation_count, ended, expiring, label, label_hash] = static_cast<AgentFields&>(agent);
  walker.counters(clock, conversation_count);
  walker.flags(has_work, stopped);
  walker.beliefs(facts);
  if (rules.habitat != nullptr) walker.percepts(facts);
  if (rules.environment) walker.list(faulted_percepts);
  walker.live_conversations(conversations, Portion::core);
  walker.desires(facts);
  walker.live_conversations(conversations, Portion::live);
  walker.list(expiring);
  walker.intentions(running, queue);
  if (errands) walker.errands(*errands);
  walker.instances(agenda.get());
  walker.mailbox(mailbox);
  // These are stored with the list of agents, or after all of them.
  not_stored(rules, name, number, draws, comings_and_goings);
  not_stored(unsettled, premises, model_formulas, roster_seen, index, is_external, stopping, is_suspended, is_remote,
             node, mirrored, exclusive_sides, stirred, ended, label, label_hash);
}

}  // namespace tropism
