#include "engine/runtime/conversations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "engine/runtime/sincerity.hpp"
#include "language/protocol/reply.hpp"
#include "language/term/print.hpp"

namespace tropism {
namespace {

constexpr std::string_view not_live = "the conversation is no longer live, and nothing is allowed";

/// The live conversation that the mail is about. Mail from a damaged snapshot or parcel may name a thread that it
/// lacks.
Conversation* conversation_for(const Agent& agent, const Mail& mail) {
  Conversation* found = agent.conversation(mail.conversation());
  return found != nullptr && found->local_thread(mail.thread) < found->threads.size() ? found : nullptr;
}

}  // namespace

Conversation* Conversations::continued(const Context& context, Term performative, Term receivers,
                                       const Protocol* named) {
  if (receivers.sense() == Sense::nil) return nullptr;
  return context.find([&](const Conversation& conversation) {
    if (named != nullptr && (named != conversation.protocol || named->only_opens_with(performative))) return false;
    bool all_parties = true;
    bool all_ended = true;
    for_each_receiver(receivers, [&](Term receiver) {
      const std::uint32_t thread = conversation.thread_with(receiver);
      all_parties = all_parties && thread != Conversation::no_thread;
      all_ended = all_ended && all_parties && conversation.threads[thread].has_ended();
    });
    return all_parties && !(all_ended && conversation.protocol->is_no_protocol);
  });
}

const Conversation* Conversations::answered(const Intention& opening, Term receiver) const {
  if (opening.protocol != nullptr && !opening.protocol->is_no_protocol) return nullptr;
  const Agent* party = world_.find(receiver);
  if (party == nullptr || !party->is_external) return nullptr;
  return opening.context.find([&](const Conversation& conversation) {
    return conversation.protocol->is_no_protocol && conversation.thread_with(receiver) != Conversation::no_thread;
  });
}

Ref<Conversation> Conversations::open(Agent& agent, const Protocol& protocol, Term receivers, Ref<Pursuit> pursuit) {
  Ref<Conversation> conversation(new Conversation(protocol, Role::initiator));
  conversation->initiator = &agent;
  conversation->local_id = ++agent.conversation_count;
  conversation->number = world_.site->number_for(agent);
  conversation->pursuit = std::move(pursuit);
  for_each_receiver(receivers, [&](Term receiver) {
    if (conversation->thread_with(receiver) == Conversation::no_thread) conversation->add_thread(receiver);
  });
  enter(agent, *conversation);
  return conversation;
}

void Conversations::enter(Agent& agent, Conversation& conversation) {
  assert(!conversation.live && conversation.initiator != nullptr);
  conversation.live = true;
  conversation.key = conversation_key(conversation.initiator->label_hash, conversation.number);
  intrusive_ptr_add_ref(agent.conversations.insert(conversation.key, &conversation));
  hold(conversation.pursuit.get());
  if (conversation.protocol->exclusive && conversation.role == Role::participant && conversation.unended > 0)
    ++agent.exclusive_sides;
  if (agent.mirrored.has(Space::conversation)) world_.mirrors.show(agent, conversation);
  if (agent.mirrored.has(Space::state)) {
    for (Thread& thread : conversation.threads) world_.mirrors.show(agent, conversation, thread);
  }
}

Ref<Conversation> Conversations::named(Agent& agent, Term name) {
  const auto key = conversation_key(name.kind() == Kind::atom ? name.text() : std::string_view{});
  if (!key) throw RuleError(fmt::format("{} does not name a conversation", brief(name)));
  if (Conversation* live = agent.conversation(*key)) return live;
  Ref<Conversation> gone(new Conversation(agent.rules.language->no_protocol(), Role::participant));
  gone->name = name;
  return gone;
}

void Conversations::move(Agent& agent, Conversation& conversation, Thread& thread, Standing to) {
  thread.standing = to;
  thread.timer.reset();
  if (to.state->ended) {
    conversation.succeeded = conversation.succeeded || to.state->outcome == Outcome::success;
    note_ended(agent, conversation);
  } else if (!to.state->timeouts.empty()) {
    if (const auto timeout = first_timeout(world_.bindings, to)) set_timer(agent, conversation, thread, timeout->delay);
  }
  if (agent.mirrored.has(Space::state)) world_.mirrors.show(agent, conversation, thread);
  world_.recorder.moved(agent, conversation, thread);
}

void Conversations::set_timer(Agent& agent, Conversation& conversation, Thread& thread, std::int64_t delay) {
  thread.timer = world_.clock.set(delay, agent);
  thread.timer->conversation = &conversation;
  thread.timer->thread = thread.number;
}

void Conversations::heed_deadline(Agent& agent, Conversation& conversation, Thread& thread, const Mail& message) {
  const std::int64_t deadline = message.postscript.reply_by;
  if (deadline == Postscript::no_deadline) [[likely]] {
    return;
  }
  const Role addressed = message.sender == &agent ? other(conversation.role) : conversation.role;
  if (thread.has_turn(addressed) && expiry(world_.bindings, thread.standing).state != nullptr)
    set_timer(agent, conversation, thread, std::max<std::int64_t>(deadline - world_.clock.now, 0));
}

Postscript Conversations::postscript_of(const Agent& agent, const Intention& intention, Term receiver) const {
  Postscript postscript;
  if (const auto* input = world_.recorder.hearing.input; agent.is_external && input != nullptr && input->reply_by)
    postscript.reply_by = std::max<std::int64_t>(*input->reply_by, 0);
  if (const Conversation* earlier = intention.answers ? answered(intention, receiver) : nullptr)
    postscript.answers = static_cast<std::int64_t>(earlier->number) * (earlier->initiator == &agent ? -1 : 1);
  return postscript;
}

void Conversations::note_ended(Agent& agent, Conversation& conversation) {
  if (--conversation.unended > 0) return;
  conversation.next_ended = std::exchange(agent.ended, &conversation);
  if (conversation.protocol->exclusive) close(agent, conversation);
}

Move Conversations::refuse(EventKind kind, Agent& agent, const Intention& intention, Term receiver,
                           std::string_view reason) {
  world_.recorder.refused(kind, agent.name, conversation_label(*intention.conversation), agent.name, receiver,
                          intention.act, intention.content, reason);
  return {};
}

Move Conversations::send(Agent& agent, const Intention& intention, Term receiver) {
  Conversation& conversation = *intention.conversation;
  const Protocol& protocol = *conversation.protocol;
  if (receiver == agent.name)
    return refuse(EventKind::violation, agent, intention, receiver, "an agent cannot send to itself");
  if (!conversation.live) return refuse(EventKind::late, agent, intention, receiver, not_live);
  const std::uint32_t index = conversation.thread_with(receiver);
  if (index == Conversation::no_thread || conversation.threads[index].absent) {
    return refuse(EventKind::violation, agent, intention, receiver, "the receiver is not a party to this conversation");
  }
  if (intention.protocol != nullptr && intention.protocol != &protocol) {
    return refuse(
        EventKind::violation, agent, intention, receiver,
        fmt::format("the conversation follows {}, not {}", protocol.name.text(), intention.protocol->name.text()));
  }

  Thread& thread = conversation.threads[index];
  const Standing from = thread.standing;
  const Standing to = reply(world_.bindings, from, conversation.role, intention.act, intention.content);
  if (to.state == nullptr) {
    const bool overtaken = thread.moved > intention.context.began && protocol.lets(conversation.role, intention.act);
    return refuse(overtaken ? EventKind::late : EventKind::violation, agent, intention, receiver,
                  explain_refusal(protocol, from, conversation.role));
  }
  if (!agent.rules.preconditions.empty()) [[unlikely]] {
    if (const auto reason = insincerity(world_, agent, intention, receiver))
      return refuse(EventKind::insincere, agent, intention, receiver, *reason);
  }

  if (thread.peer_agent == nullptr) thread.peer_agent = world_.find(receiver);
  auto message = std::make_unique<Mail>(Mail::Kind::message);
  message->opens = from.state == protocol.start().state;
  message->overtaken = thread.overtaken;
  message->thread = thread.number;
  message->read = thread.read;
  message->sender = &agent;
  message->receiver = thread.peer_agent;
  message->receiver_name = receiver;
  message->initiator = conversation.initiator;
  message->number = conversation.number;
  message->protocol = &protocol;
  message->performative = intention.act;
  message->content = intention.content;
  if (agent.is_external || intention.answers) message->postscript = postscript_of(agent, intention, receiver);
  world_.recorder.sent(*message, to.term);
  if (world_.observer != nullptr) world_.observer->sent(agent, intention, *message);
  const Mail& posted = *message;
  world_.in_transit.push(std::move(message));

  ++thread.sent;
  move(agent, conversation, thread, to);
  heed_deadline(agent, conversation, thread, posted);
  if (agent.is_external) world_.recorder.notify_of_message(agent, posted, conversation, thread);
  if (agent.mirrored.has(Space::done))
    world_.mirrors.show_message(agent, conversation, agent.name, intention.act, receiver, intention.content);
  return {&conversation, &thread, from.term};
}

Move Conversations::receive(Agent& agent, const Mail& message) {
  if (message.opens) return receive_opening(agent, message);
  Conversation* conversation = conversation_for(agent, message);
  if (conversation == nullptr) {
    world_.recorder.refused(EventKind::late, message, not_live);
    return {};
  }
  Thread& thread = conversation->threads[conversation->local_thread(message.thread)];
  ++thread.read;
  thread.overtaken = thread.overtaken || message.overtaken || message.read < thread.sent;
  const Role sender = other(conversation->role);
  const Standing to = reply(world_.bindings, thread.standing, sender, message.performative, message.content);
  if (to.state != nullptr) return accept(agent, *conversation, thread, message, to);
  const std::string reason = explain_refusal(*conversation->protocol, thread.standing, sender);
  if (thread.overtaken) {
    world_.recorder.refused(EventKind::late, message, reason);
  } else {
    turn_away(EventKind::violation, message, reason);
  }
  return {};
}

Move Conversations::receive_opening(Agent& agent, const Mail& message) {
  const Language& language = *agent.rules.language;
  const Protocol* protocol =
      &language == message.sender->rules.language ? message.protocol : language.protocol(message.protocol->name);
  if (protocol == nullptr) {
    turn_away(EventKind::violation, message,
              fmt::format("{} does not speak the protocol {}", agent.label, message.protocol->name.text()));
    return {};
  }
  const Standing to = reply(world_.bindings, protocol->start(), Role::initiator, message.performative, message.content);
  if (to.state == nullptr) {
    std::string reason = explain_refusal(*protocol, protocol->start(), Role::initiator);
    if (!language.has_performative(message.performative.text()))
      reason += fmt::format("; {} speaks no ACL that has {}", agent.label, message.performative.text());
    turn_away(EventKind::violation, message, reason);
    return {};
  }
  auto& conversation = *new Conversation(*protocol, Role::participant);
  conversation.initiator = message.initiator;
  conversation.number = message.number;
  conversation.local_id = ++agent.conversation_count;
  Thread& thread = conversation.add_thread(message.sender->name);
  thread.peer_agent = message.sender;
  thread.number = message.thread;
  thread.read = 1;
  enter(agent, conversation);
  return accept(agent, conversation, thread, message, to);
}

Move Conversations::accept(Agent& agent, Conversation& conversation, Thread& thread, const Mail& message, Standing to) {
  const Term from = thread.standing.term;
  thread.moved = agent.tick();
  move(agent, conversation, thread, to);
  heed_deadline(agent, conversation, thread, message);
  if (agent.is_external) world_.recorder.notify_of_message(agent, message, conversation, thread);
  if (agent.mirrored.has(Space::done))
    world_.mirrors.show_message(agent, conversation, thread.peer, message.performative, agent.name, message.content);
  return {&conversation, &thread, from};
}

Move Conversations::interrupt(EventKind kind, Agent& agent, Conversation& conversation, Thread& thread, Standing to) {
  const Term from = thread.standing.term;
  thread.moved = agent.tick();
  thread.overtaken = true;
  move(agent, conversation, thread, to);
  world_.recorder.interrupted(kind, agent, conversation, thread);
  return {&conversation, &thread, from};
}

Move Conversations::expire(Agent& agent, Conversation& conversation, Thread& thread) {
  const Standing to = expiry(world_.bindings, thread.standing);
  return to.state != nullptr ? interrupt(EventKind::timeout, agent, conversation, thread, to) : Move{};
}

Move Conversations::time_out(Agent& agent, const Mail& notice) {
  Conversation* conversation = conversation_for(agent, notice);
  if (conversation == nullptr) return {};
  Thread& thread = conversation->threads[conversation->local_thread(notice.thread)];
  // The thread may have moved on while the notice lay in the mailbox.
  return thread.timer && thread.timer->serial == notice.serial ? expire(agent, *conversation, thread) : Move{};
}

Move Conversations::time_out_at_once(Agent& agent, const Mail& message) {
  Conversation* conversation = conversation_for(agent, message);
  if (conversation == nullptr) return {};
  Thread& thread = conversation->threads[conversation->local_thread(message.thread)];
  return thread.timer && thread.timer->deadline <= world_.clock.now ? expire(agent, *conversation, thread) : Move{};
}

Move Conversations::time_out_early(Agent& agent, const Mail& message) {
  Conversation* conversation = message.opens ? nullptr : conversation_for(agent, message);
  if (conversation == nullptr) return {};
  Thread& thread = conversation->threads[conversation->local_thread(message.thread)];
  const auto fits = [&](Standing from) {
    return reply(world_.bindings, from, other(conversation->role), message.performative, message.content).state !=
           nullptr;
  };
  const Standing to = thread.timer && !fits(thread.standing) ? expiry(world_.bindings, thread.standing) : Standing{};
  return to.state != nullptr && fits(to) ? interrupt(EventKind::timeout, agent, *conversation, thread, to) : Move{};
}

void Conversations::abort(Agent& agent, Conversation& conversation, Thread& thread) {
  if (thread.has_ended()) return;
  move(agent, conversation, thread, conversation.protocol->broken());
  if (agent.is_external) world_.recorder.notify_of_break(agent, conversation, thread);
  send_notice(Mail::Kind::broken, thread.peer, *conversation.initiator, conversation.number, thread.number);
}

Move Conversations::break_off(Agent& agent, const Mail& notice) {
  Conversation* conversation = conversation_for(agent, notice);
  if (conversation == nullptr) return {};
  Thread& thread = conversation->threads[conversation->local_thread(notice.thread)];
  return thread.has_ended()
             ? Move{}
             : interrupt(EventKind::broken, agent, *conversation, thread, conversation->protocol->broken());
}

void Conversations::turn_away(EventKind kind, const Mail& message, std::string_view reason) {
  world_.recorder.refused(kind, message, reason);
  send_notice(Mail::Kind::broken, message.sender->name, *message.initiator, message.number, message.thread);
}

void Conversations::send_notice(Mail::Kind kind, Term receiver, Agent& initiator, std::uint64_t number,
                                std::uint32_t thread, const Protocol* protocol) {
  Agent* known = world_.find(receiver);
  // Another node may have an agent that this one has yet to hear of.
  if (known == nullptr && world_.site->is_home_of(receiver)) return;
  auto notice = std::make_unique<Mail>(kind);
  notice->receiver = known;
  if (known == nullptr) notice->receiver_name = receiver;
  notice->initiator = &initiator;
  notice->number = number;
  notice->thread = thread;
  notice->protocol = protocol;
  world_.in_transit.push(std::move(notice));
}

void Conversations::withdraw(Agent& agent, Conversation& conversation) {
  if (!conversation.live) return;
  const auto is_unsent = [&](const Thread& thread) {
    return thread.standing.state == conversation.protocol->start().state;
  };
  const bool never_began = std::ranges::all_of(conversation.threads, is_unsent);
  const Claim* claim = world_.arbiter.find(conversation);
  const bool was_listed = claim != nullptr && claim->was_parked;
  for (Thread& thread : conversation.threads) {
    if (!is_unsent(thread) || std::exchange(thread.absent, true)) continue;
    if (was_listed) world_.recorder.moved(agent, conversation, thread);
    Mirrors::hide(agent, thread.mirror);
    if (!never_began) note_ended(agent, conversation);
  }
  if (!never_began) return;
  conversation.unended = 0;
  if (claim != nullptr) close(agent, conversation);
  forget(agent, conversation);
}

bool Conversations::forget_now(Agent& agent) {
  while (agent.ended != nullptr) forget(agent, *std::exchange(agent.ended, agent.ended->next_ended));
  for (const Lease& lease : agent.expiring) world_.revision.release(lease);
  agent.expiring.clear();
  world_.revision.drop_achieved();
  return true;
}

void Conversations::forget(Agent& agent, Conversation& conversation) {
  assert(conversation.live && conversation.unended == 0);
  const Ref<Conversation> last_hold(&conversation, false);
  conversation.live = false;
  agent.conversations.erase(
      agent.conversations.find(conversation.key, [&](const Conversation* each) { return each == &conversation; }));
  Mirrors::hide(agent, conversation.mirror);
  if (agent.mirrored.has(Space::state)) {
    for (Thread& thread : conversation.threads) Mirrors::hide(agent, thread.mirror);
  }
  for (Fact* message : conversation.history) agent.facts.remove(*message);
  conversation.history.clear();
  for (const Lease& lease : conversation.leases) world_.revision.release(lease);
  conversation.leases.clear();
  conversation.listeners.clear();
  conversation.listener_index.reset();
  let_go(std::exchange(conversation.pursuit, nullptr).get());
}

void Conversations::leave_all(Agent& agent) {
  for (Conversation* conversation : agent.live_conversations()) {
    for (Thread& thread : conversation->threads) abort(agent, *conversation, thread);
  }
  forget_ended(agent);
}

}  // namespace tropism
