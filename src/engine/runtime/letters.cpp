// The recorder's word to outside parties: each event that concerns one, with what it may say next.
#include <algorithm>

#include "engine/runtime/recorder.hpp"
#include "language/protocol/reply.hpp"
#include "language/term/print.hpp"
#include "record/letter.hpp"

namespace tropism {
namespace {

const Conversation* live_conversation(const Agent& party, std::string_view name) {
  const auto key = conversation_key(name);
  return key ? party.conversation(*key) : nullptr;
}

const Thread* thread_labelled(const Conversation* conversation, std::string_view peer) {
  if (conversation == nullptr) return nullptr;
  const auto* const thread =
      std::ranges::find_if(conversation->threads, [&](const Thread& each) { return to_string(each.peer) == peer; });
  return thread != conversation->threads.end() ? thread : nullptr;
}

}  // namespace

std::vector<std::string> allowed_acts(const Conversation& conversation, const Thread* only) {
  std::vector<std::string> acts;
  for (const Thread& thread : only != nullptr ? std::span(only, 1) : std::span<const Thread>(conversation.threads)) {
    for (std::string& act : acts_of(*thread.standing.state, conversation.role)) {
      if (std::ranges::find(acts, act) == acts.end()) acts.push_back(std::move(act));
    }
  }
  return acts;
}

void Recorder::enrol(Agent& party) {
  party_places_.emplace(party.label, parties_.size());
  parties_.push_back(&party);
}

Agent* Recorder::party_named(std::string_view label) const {
  const auto found = party_places_.find(label);
  return found == party_places_.end() ? nullptr : parties_[found->second];
}

void Recorder::notify(const Agent& party, const Event& event, const Conversation* conversation, const Thread* thread,
                      std::string in_reply_to) {
  const bool is_own = event.sender == party.label;
  const Letter::Kind of_message = is_own ? Letter::Kind::own : Letter::Kind::incoming;
  Letter letter(party_places_.at(party.label), event.kind == EventKind::sent ? of_message : Letter::Kind::other, event);
  letter.in_reply_to = std::move(in_reply_to);
  if (conversation != nullptr) letter.allowed = allowed_acts(*conversation, thread);
  if (thread != nullptr) {
    letter.status = status_of(*thread);
    if (thread->timer) letter.deadline = thread->timer->deadline;
    for (const Arc& arc : thread->standing.state->arcs) {
      if (arc.role == conversation->role && arc.text != arc.performative.text()) letter.forms.push_back(arc.text);
    }
  }
  const bool is_heard = is_own && hearing.input != nullptr && hearing.input->agent == party.label;
  if (is_heard) {
    letter.envelope = hearing.input->envelope;
    // Of an act to several, the first message that got through speaks for all.
    if (Receipt& receipt = *hearing.receipt; receipt.status != Receipt::Status::sent) {
      receipt.status = event.kind == EventKind::sent
                           ? Receipt::Status::sent
                           : (event.kind == EventKind::late ? Receipt::Status::late : Receipt::Status::violation);
      receipt.seq = event.kind == EventKind::sent ? event.seq : 0;
      receipt.reason = event.text;
      receipt.allowed = letter.allowed;
    }
  }
  sink_->notify(std::move(letter), is_heard ? hearing.input : nullptr);
}

void Recorder::notify_of_message(const Agent& party, const Mail& message, const Conversation& conversation,
                                 const Thread& thread) {
  std::string in_reply_to;
  if (const std::int64_t number = message.postscript.answers; number != 0)
    in_reply_to = label_of(number > 0 ? party : *message.sender, static_cast<std::uint64_t>(std::abs(number)));
  notify(party, describe_sent(message, thread.standing.term), &conversation, &thread, std::move(in_reply_to));
}

void Recorder::notify_of_break(const Agent& party, const Conversation& conversation, const Thread& thread) {
  Event event;
  event.kind = EventKind::broken;
  event.time = clock_.now;
  event.agent = party.label;
  event.conversation = label_of(*conversation.initiator, conversation.number);
  event.sender = text_of(thread.peer, peer_);
  event.state = text_of(thread.standing.term, state_);
  event.text = party.stopped ? "the party has left" : "a message could not be delivered to the party";
  notify(party, event, &conversation, &thread);
}

void Recorder::notify_of(const Event& event) {
  const bool is_refused = is_refusal(event.kind);
  if (!is_refused && event.kind != EventKind::timeout && event.kind != EventKind::broken) return;
  if (const Agent* party = party_named(is_refused ? event.sender : event.agent)) {
    const Conversation* conversation = live_conversation(*party, event.conversation);
    notify(*party, event, conversation, thread_labelled(conversation, is_refused ? event.receiver : event.sender));
  }
}

}  // namespace tropism
