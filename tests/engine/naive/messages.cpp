// Sending, delivering and reading: all that moves a thread.
#include <algorithm>
#include <utility>

#include "semantics.hpp"

namespace naive {
namespace {

Event describe(const Message& message) {
  return {{"conversation", message.conversation.name()},
          {"sender", show(message.sender)},
          {"receiver", show(message.act[0])},
          {"performative", message.act.name()},
          {"content", show(message.act[1])}};
}

void refuse(World& world, const Term& where, const Message& message, bool late) {
  Event event = describe(message);
  event["agent"] = show(where);
  record(world, late ? "late" : "violation", event);
}

void tell_broken(World& world, const Term& whom, const Term& peer, const Term& conversation) {
  world.notices.emplace_back(whom, Mail{.sort = Mail::Sort::broken, .message = {peer, {}, conversation}});
}

void enter(Agent& agent, const Conversation& conversation, Thread& thread, const Term& state, bool own_move) {
  thread.state = state;
  thread.our_turn = !own_move;
  thread.entered = stamp(agent);
  if (!own_move) thread.overtaken = thread.entered;
  if (const auto timeout = next_timeout(agent, conversation, thread)) {
    const Mail mail{Mail::Sort::timeout, {thread.peer, {}, conversation.name}, thread.entered, timeout->target};
    agent.world->timers.push_back({agent.world->now + timeout->delay, &agent, mail});
  }
}

void react_if_ended(Agent& agent, Conversation& conversation, const Thread& thread,
                    const std::set<Stamp>& pursuits = {}) {
  const Acl& acl = agent.world->acl;
  if (!ended(acl, conversation, thread)) return;
  const Term result = compound(ended_well(acl, conversation, thread) ? "success" : "failure", {thread.state});
  react_to_message(agent, {thread.peer, compound("ended", {agent.name, result, conversation.protocol}), &conversation},
                   pursuits);
}

void finish_opening_step(Agent& agent, const Conversation& conversation) {
  const Acl& acl = agent.world->acl;
  const auto step = std::ranges::find_if(agent.intentions, [&](const IntentionPtr& intention) {
    return intention->opens && intention->running && intention->conversation == &conversation;
  });
  if (step == agent.intentions.end() || !ended(acl, conversation)) return;
  const bool succeeded =
      std::ranges::any_of(conversation.threads, [&](const Thread& t) { return ended_well(acl, conversation, t); });
  finish(agent, IntentionPtr(*step), succeeded ? Reason() : compound("ended", {conversation.threads.front().state}));
}

/// The check at the sender.
bool post(Agent& agent, const Intention& intention, Message message) {
  World& world = *agent.world;
  Conversation& conversation = *intention.conversation;
  Thread* thread = find_thread(conversation, message.act[0]);
  if (!conversation.live || thread == nullptr || thread->peer == agent.name) {
    refuse(world, agent.name, message, !conversation.live && message.act[0] != agent.name);
    return false;
  }
  const auto state = next_state(agent, conversation, *thread, agent.name, message.act);
  if (!state) {
    const bool overtaken = thread->overtaken > intention.context.began;
    refuse(world, agent.name, message, overtaken && role_has(world.acl, conversation, agent.name, message.act.name()));
    return false;
  }
  enter(agent, conversation, *thread, *state, true);
  thread->sent += 1;
  message.read = thread->read;
  world.post.push_back(message);
  Event event = describe(message);
  event["seq"] = std::to_string(++world.messages_sent);
  event["protocol"] = show(conversation.protocol);
  event["state"] = show(*state);
  record(world, "sent", event);
  return true;
}

/// The check at the receiver.
void read_message(Agent& agent, const Message& message) {
  World& world = *agent.world;
  if (message.opens) {
    agent.conversations.push_back({message.conversation, message.sender, message.act[2], {{message.sender}}, {}, {}});
  }
  Conversation* conversation = find_conversation(agent, message.conversation);
  if (conversation == nullptr || !conversation->live) {
    refuse(world, agent.name, message, true);
    return;
  }
  Thread& thread = *find_thread(*conversation, message.sender);
  if (message.read < thread.sent) thread.out_of_step = true;
  const auto state = next_state(agent, *conversation, thread, message.sender, message.act);
  if (!state) {
    refuse(world, agent.name, message, thread.out_of_step);
    if (!thread.out_of_step) tell_broken(world, message.sender, agent.name, message.conversation);
    return;
  }
  thread.read += 1;
  enter(agent, *conversation, thread, *state, false);
  const Happening happening{message.sender, message.act, conversation};
  agent.history.push_back(happening);
  react_to_message(agent, happening);
  react_if_ended(agent, *conversation, thread);
  finish_opening_step(agent, *conversation);
}

void read_timeout_or_break(Agent& agent, const Mail& mail) {
  Conversation& conversation = *find_conversation(agent, mail.message.conversation);
  Thread& thread = *find_thread(conversation, mail.message.sender);
  const bool timeout = mail.sort == Mail::Sort::timeout;
  const Term left = thread.state;
  enter(agent, conversation, thread, timeout ? mail.target : atom("broken"), false);
  thread.out_of_step = true;
  record(*agent.world, timeout ? "timeout" : "broken",
         {{"agent", show(agent.name)},
          {"conversation", conversation.name.name()},
          {"peer", show(thread.peer)},
          {"state", show(thread.state)}});
  if (timeout) {
    react_to_message(agent,
                     {thread.peer, compound("timeout", {agent.name, left, conversation.protocol}), &conversation});
  }
  react_if_ended(agent, conversation, thread);
  finish_opening_step(agent, conversation);
}

void deliver(World& world, const Message& message) {
  Agent* receiver = find_agent(world, message.act[0]);
  if (receiver != nullptr && !receiver->stopped) {
    receiver->mailbox.push_back({.message = message});
    return;
  }
  refuse(world, message.act[0], message, receiver != nullptr);
  tell_broken(world, message.sender, message.act[0], message.conversation);
}

void stop(Agent& agent) {
  World& world = *agent.world;
  agent.stopped = true;

  for (const Conversation& conversation : agent.conversations) {
    for (const Thread& thread : conversation.threads) {
      if (conversation.live && thread.entered != 0 && !ended(world.acl, conversation, thread)) {
        tell_broken(world, thread.peer, agent.name, conversation.name);
      }
    }
  }
  for (const Mail& unread : agent.mailbox) {
    if (unread.sort == Mail::Sort::message) deliver(world, unread.message);
  }
}

}  // namespace

void send(Agent& agent, const IntentionPtr& intention) {
  Conversation& conversation = *intention->conversation;
  const Term& act = intention->act;
  std::vector<Happening> sent;
  for (const Term& receiver : receivers(act)) {
    const Term single = compound(act.name(), {receiver, act[1], act[2]});
    if (post(agent, *intention, {agent.name, single, conversation.name, intention->opens})) {
      sent.push_back({agent.name, single, &conversation});
    }
  }
  if (sent.empty()) {
    if (intention->opens) conversation.live = false;
    finish(agent, intention, compound("unsent", {act}));
    return;
  }
  const bool awaits_end = intention->opens && intention->step_of;
  if (!awaits_end) std::erase(agent.intentions, intention);
  agent.history.insert(agent.history.end(), sent.begin(), sent.end());
  for (Nested nested : intention->nested) {
    nested.owner = intention;
    conversation.listeners.push_back(nested);
  }
  for (const Happening& happening : sent) {
    react_to_message(agent, happening, intention->context.pursuits);
    react_if_ended(agent, conversation, *find_thread(conversation, happening.act[0]), intention->context.pursuits);
  }
  if (!awaits_end) finish(agent, intention, std::nullopt);
  finish_opening_step(agent, conversation);
}

bool stale(Agent& agent, const Mail& mail) {
  if (mail.sort == Mail::Sort::message) return false;
  if (mail.wait) return mail.wait->over;
  Conversation* conversation = find_conversation(agent, mail.message.conversation);
  if (conversation == nullptr || !conversation->live) return true;
  const Thread& thread = *find_thread(*conversation, mail.message.sender);
  return mail.sort == Mail::Sort::timeout ? thread.entered != mail.entered
                                          : ended(agent.world->acl, *conversation, thread);
}

void read_one(Agent& agent) {
  if (agent.mailbox.empty()) return;
  const Mail mail = agent.mailbox.front();
  agent.mailbox.pop_front();
  if (stale(agent, mail)) return;
  if (mail.sort == Mail::Sort::message) {
    read_message(agent, mail.message);
  } else if (mail.sort == Mail::Sort::wait) {
    finish(agent, mail.wait, std::nullopt);
  } else if (mail.sort == Mail::Sort::outcome) {
    if (!mail.reason) mail.wait->act = mail.target;
    finish(agent, mail.wait, mail.reason);
  } else {
    read_timeout_or_break(agent, mail);
  }
  settle(agent);
}

void end_round(World& world) {
  for (const auto& agent : world.agents) {
    if (std::exchange(agent->stopping, false)) stop(*agent);
  }
  update_inhabitants(world);
  for (const Message& message : std::exchange(world.post, {})) deliver(world, message);
  for (const auto& [whom, mail] : std::exchange(world.notices, {})) {
    if (Agent* agent = find_agent(world, whom)) agent->mailbox.push_back(mail);
  }
}

}  // namespace naive
