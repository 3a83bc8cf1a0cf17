#include "engine/runtime/recorder.hpp"

#include <fmt/core.h>

#include "language/term/print.hpp"

namespace tropism {

Status status_of(const Thread& thread) {
  if (!thread.has_ended()) return Status::open;
  return thread.standing.state->outcome == Outcome::success ? Status::succeeded : Status::failed;
}

std::string_view Recorder::text_of(Term term, std::string& room) {
  if (term.kind() == Kind::atom && !term.functor()->needs_quotes) return term.text();
  room.clear();
  print(room, term);
  return room;
}

std::string_view Recorder::label_of(const Agent& initiator, std::uint64_t number) {
  conversation_.clear();
  ConversationId{initiator.label, number}.print(conversation_);
  return conversation_;
}

Event Recorder::describe_sent(const Mail& message, Term state) {
  Event event;
  event.time = clock_.now;
  event.seq = message.serial;
  event.conversation = label_of(*message.initiator, message.number);
  event.protocol = message.protocol->name.text();
  event.sender = message.sender->label;
  event.receiver = message.receiver != nullptr ? message.receiver->label : text_of(message.receiver_name, peer_);
  event.performative = message.performative.text();
  event.content = text_of(message.content, content_);
  event.state = text_of(state, state_);
  return event;
}

void Recorder::emit(Event event) {
  ++tally[event.kind];
  event.time = clock_.now;
  event.seq = tally.messages();
  sink_->record(event);
  if (!parties_.empty()) notify_of(event);
}

void Recorder::refused(EventKind kind, Term where, std::string_view conversation, Term sender, Term receiver,
                       Term performative, Term content, std::string_view reason) {
  const std::string sender_text = to_string(sender);
  Event event;
  event.kind = kind;
  event.conversation = conversation;
  event.sender = sender_text;
  event.receiver = text_of(receiver, peer_);
  event.agent = where == sender ? event.sender : event.receiver;
  event.performative = performative.text();
  event.content = text_of(content, content_);
  event.text = reason;
  emit(event);
}

void Recorder::refused(EventKind kind, const Mail& message, std::string_view reason) {
  const Term receiver = message.receiver != nullptr ? message.receiver->name : message.receiver_name;
  refused(kind, receiver, label_of(*message.initiator, message.number), message.sender->name, receiver,
          message.performative, message.content, reason);
}

void Recorder::interrupted(EventKind kind, const Agent& agent, const Conversation& conversation, const Thread& thread) {
  Event event;
  event.kind = kind;
  event.agent = agent.label;
  event.conversation = label_of(*conversation.initiator, conversation.number);
  event.sender = text_of(thread.peer, peer_);
  event.state = text_of(thread.standing.term, state_);
  emit(event);
}

void Recorder::note(EventKind kind, std::string_view agent, std::string_view text) {
  Event event;
  event.kind = kind;
  event.agent = agent;
  event.text = text;
  emit(event);
}

void Recorder::rule_error(Mind& mind, const Rule& rule, const RuleError& error) {
  note(EventKind::error, static_cast<Agent&>(mind).label,
       fmt::format("{}: in {}: {}", program_.sources.place(rule.span), rule.title(), error.what()));
}

void Recorder::track(const Agent& agent, Conversation& conversation, Thread& thread) {
  if (thread.has_ended()) return report(agent, conversation, thread);
  if (std::exchange(thread.unreported, true)) return;
  // Most threads end before the host asks, and their conversations can go at once.
  if (unreported_.size() >= tidy_at_) {
    std::erase_if(unreported_,
                  [](const Unreported& side) { return side.conversation->threads[side.thread].has_ended(); });
    tidy_at_ = (2 * unreported_.size()) + 16;
  }
  unreported_.push_back({&agent, &conversation, conversation.local_thread(thread.number)});
}

void Recorder::report_open_sides() {
  for (const auto& [agent, conversation, index] : unreported_) {
    Thread& thread = conversation->threads[index];
    thread.unreported = false;
    if (!thread.has_ended()) report(*agent, *conversation, thread);
  }
  unreported_.clear();
  tidy_at_ = 0;
}

void Recorder::report(const Agent& agent, const Conversation& conversation, Thread& thread) {
  const State& state = *thread.standing.state;
  const std::string_view unsent = thread.absent ? "withdrawn" : "held";

  sink_->record(
      Side{.conversation = label_of(*conversation.initiator, conversation.number),
           .agent = agent.label,
           .local_id = conversation.local_id,
           .peer = thread.peer_agent != nullptr ? thread.peer_agent->label : text_of(thread.peer, peer_),
           .role = conversation.role,
           .protocol = conversation.protocol->name.text(),
           .state = &state != conversation.protocol->start().state ? text_of(thread.standing.term, state_) : unsent,
           .status = status_of(thread),
           .agent_number = agent.index,
           .thread = thread.number,
           .known = std::exchange(thread.reported, true)});
}

}  // namespace tropism
