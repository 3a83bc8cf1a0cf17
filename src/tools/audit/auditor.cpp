#include "tools/audit/auditor.hpp"

#include <fmt/format.h>

#include "language/term/print.hpp"
#include "outside/wire/undelivered.hpp"
#include "record/conversation_id.hpp"

namespace tropism::audit {
namespace {

std::uint64_t key_of_finding(std::uint64_t thread, EventKind kind) {
  return mix(thread, static_cast<std::uint64_t>(kind));
}

bool is_only_kqml(const Rulebook& rules) { return rules.protocol("kqml_stream") && !rules.protocol("fipa_request"); }

std::string name_of_conversation(const Said& said) {
  const wire::Message& message = said.entry.message;
  for (const std::string* name : {&message.conversation, &message.in_reply_to, &message.reply_with}) {
    if (!name->empty()) return *name;
  }
  return fmt::format("#{}", said.entry.seq);
}

}  // namespace

Auditor::Auditor(Rulebook& rules, const std::string& protocol, wire::TimeFormat times)
    : rules_(rules),
      bindings_(rules.terms()),
      times_(std::move(times)),
      no_protocol_(rules.protocol("no_protocol")),
      has_only_kqml_(is_only_kqml(rules)),
      fields_(rules, !protocol.empty()) {
  if (protocol.empty()) return;
  usual_protocol_ = rules.protocol(protocol);
  if (usual_protocol_) return;
  const std::vector<std::string> known = rules.protocol_names();
  throw InputError(
      fmt::format("the ACL has no protocol `{}`; {}", protocol, suggest(protocol, known, "it has " + listing(known))));
}

void Auditor::take(const wire::LogEntry& entry, Beginning beginning) {
  latest_ = std::max(latest_, entry.time.value_or(no_time));
  if (entry.kind != EventKind::sent) return take_event(entry);
  const wire::Message& message = entry.message;
  if (message.sender.name.empty()) throw InputError("this message has no sender, so it cannot be judged");
  if (message.receivers.empty()) throw InputError("this message has no receiver, so it cannot be judged");
  if (!message.parameters.empty()) fields_.check(entry);
  const bool is_foreign = message.syntax != wire::Syntax::tropism;
  if (tally.messages() == 0) is_tail_ = !is_foreign && entry.seq > 1;
  tags_.read(message, is_kqml(message));
  // A transcript does not show the deadline that an outside party gave, but only whether it passed.
  const bool may_have_one = message.syntax == wire::Syntax::tropism && rules_.is_outside(message.sender.name);
  deadline_ = message.reply_by.empty() && !may_have_one ? no_time : unknown_time;
  if (!message.reply_by.empty() && entry.time)
    deadline_ = times_.deadline(message.reply_by, {*entry.time, entry.has_zone}).value_or(unknown_time);
  const auto identity = [&](const wire::AgentId& agent) {
    return is_foreign ? identities_.of(agent.name) : agent.name;
  };
  const std::string_view sender = identity(message.sender);
  const Term performative = rules_.performative(message.performative);
  for (const wire::AgentId& receiver : message.receivers) {
    Said said{entry, sender, identity(receiver), performative};
    if (is_foreign && copies_.is_copy(entry, sender, said.receiver)) continue;
    ++tally[EventKind::sent];
    take_message(said, beginning);
    if (!tags_.reply_with.empty())
      authored_.put(label_key(tags_.reply_with, sender, {}), message.receivers.size() == 1 ? said.thread : 0);
    if (on_message) on_message(said);
  }
}

void Auditor::take_event(const wire::LogEntry& entry) {
  const Event event = event_of(entry);
  if (event.kind == EventKind::timeout || event.kind == EventKind::broken) {
    const std::uint64_t key = thread_key(event.conversation, event.agent, event.sender);
    Thread* thread = thread_at(key);
    if (thread == nullptr) return;
    const Role role = thread->role_of(event.agent);
    if (event.kind == EventKind::broken) return break_off(key, *thread, role);
    thread->party(role).times_out(bindings_, entry.time.value_or(no_time));
    return retire(key, *thread);
  }
  if (event.kind != EventKind::late && event.kind != EventKind::violation) return;
  const Said said{
      entry, event.sender, event.receiver, {}, thread_key(event.conversation, event.sender, event.receiver)};
  const EventKind kind = event.kind;
  std::uint32_t* foreseen = event.agent == event.sender ? nullptr : foreseen_.find(key_of_finding(said.thread, kind));
  if (foreseen != nullptr && *foreseen > 0) {
    --*foreseen;
    return;
  }
  Finding found = finding(kind, said, entry.text);
  if (Thread* thread = thread_at(said.thread)) {
    const Standing standing = thread->party(thread->role_of(event.agent)).standing();
    found = misfit(kind, said, *thread->past.protocol, standing, thread->role_of(event.sender));
    found.reason = entry.text;
  }
  report(said, found);
}

void Auditor::take_message(Said& said, Beginning beginning) {
  said.dialogue = said.thread = key_of_thread(said);
  if (said.is_foreign()) {
    if (!tags_.conversation.empty()) said.dialogue = thread_key(tags_.conversation, said.sender, said.receiver);
    if (take_undelivered(said)) return;
    follow_stand_in(said);
    if (begins_anew(said)) return open_anew(said);
  } else if (said.sender == said.receiver) {
    return report(said, finding(EventKind::violation, said, "an agent cannot send to itself"));
  }
  if (Thread* thread = thread_at(said.thread)) return go_on(said, *thread);
  if (beginning == Beginning::elsewhere || (beginning == Beginning::maybe_here && !can_open(said))) return;
  if (is_after_the_end(said)) return;
  const Term protocol = protocol_for(said);
  !protocol || lacks_beginning(said) ? leave_unjudged(said) : open(said, protocol);
}

/// The AMS speaks for the platform, in a conversation to which it is no party.
bool Auditor::take_undelivered(const Said& said) {
  if (!wire::is_failure_of_ams(said.entry.message)) return false;
  const std::string lost = wire::lost_receiver(said.entry.message);
  std::uint64_t key = 0;
  if (!lost.empty()) {
    const Said reply{said.entry, identities_.of(lost), said.receiver, {}};
    const bool has_tags = !tags_.conversation.empty() || !tags_.in_reply_to.empty();
    const std::uint64_t* last = labels_.find(thread_key({}, reply.sender, reply.receiver));
    key = has_tags || last == nullptr ? key_of_thread(reply) : *last;
  } else if (thread_at(said.thread) != nullptr || ended_.find(said.thread) != nullptr) {
    return false;  // It was asked something itself.
  } else if (const std::uint64_t* cited = authored_.find(label_key(tags_.in_reply_to, said.receiver, {}))) {
    key = *cited;
  }
  if (Thread* thread = thread_at(key)) break_off(key, *thread, std::nullopt);
  return true;
}

void Auditor::break_off(std::uint64_t key, Thread& thread, std::optional<Role> knower) {
  for (const Role role : {Role::initiator, Role::participant})
    thread.party(role).breaks(thread.past.protocol->broken(), role == knower);
  if (on_break) on_break(key, knower ? std::string_view(thread.names.at(static_cast<std::size_t>(*knower))) : "");
  if (thread.engagement) excuse_overlaps(key, thread);
  retire(key, thread);
}

Utterance Auditor::utterance(const Said& said) const {
  Utterance message(said.performative, time_of(said), said.entry.message);
  message.deadline = deadline_;
  return message;
}

bool Auditor::answers_cancel(const Said& said, const Thread& thread) const {
  if (thread.cancel == 0 || !said.performative || tags_.in_reply_to.empty()) return false;
  const std::string_view act = said.performative.text();
  return (act == "inform" || act == "failure" || act == "refuse") && thread.cancel == cited_label(said);
}

Role Auditor::role_in(Thread& thread, const Said& said) {
  const auto& [initiator, participant] = thread.names;
  if (said.sender != initiator) return said.receiver == participant ? Role::initiator : Role::participant;
  if (said.sender != participant) return Role::initiator;
  // On other platforms an agent may talk to itself.
  Utterance message = utterance(said);
  return thread.party(Role::participant).may_say(bindings_, message) ? Role::participant : Role::initiator;
}

bool Auditor::may_say(const Said& said, Thread& thread) {
  Utterance message = utterance(said);
  message.answers_cancel = answers_cancel(said, thread);
  return said.performative && thread.party(role_in(thread, said)).may_say(bindings_, message);
}

bool Auditor::can_open(const Said& said) {
  Utterance message = utterance(said);
  return said.performative && !versions(said.sender, protocol_for(said), message).empty();
}

Term Auditor::protocol_for(const Said& said) {
  const wire::Message& message = said.entry.message;
  if (!message.protocol.empty()) return rules_.protocol(message.protocol);
  if (usual_protocol_) return usual_protocol_;
  const Language& language = *rules_.languages_of(said.sender).front();
  // KQML has no way to name a protocol: its opening act says what is to follow.
  if (is_kqml(message) && said.performative && tags_.wants_reply) {
    for (const Protocol* protocol : language.protocols) {
      if (protocol->name.text().starts_with("kqml_") && protocol->opens_with(said.performative)) return protocol->name;
    }
  }
  return no_protocol_;
}

Party::Protocols Auditor::versions(std::string_view agent, Term protocol, Utterance& opening) {
  Party::Protocols found;
  for (const Language* language : rules_.languages_of(agent)) {
    const Protocol* version = language->protocol(protocol);
    if (version != nullptr && std::ranges::find(found, version) == found.end() &&
        opening.from(bindings_, version->start(), Role::initiator).state != nullptr)
      found.push_back(version);
  }
  return found;
}

void Auditor::open(Said& said, Term protocol) {
  if (!said.performative) return refuse_opening(said, protocol);
  Utterance message = utterance(said);
  const Party::Protocols initiators = versions(said.sender, protocol, message);
  const Party::Protocols participants =
      rules_.languages().size() == 1 ? initiators : versions(said.receiver, protocol, message);
  if (initiators.empty() || participants.empty()) return refuse_opening(said, protocol);
  Thread& thread = *(threads_[said.thread] = std::make_unique<Thread>(initiators, participants));
  thread.names[0] = said.sender;
  thread.names[1] = said.receiver;
  thread.conversation = name_of_conversation(said);
  thread.number = ++threads_begun;
  said.protocol = thread.past.protocol;
  said.opens = true;
  thread.party(Role::initiator).says(bindings_, message);
  thread.party(Role::participant).hears(bindings_, std::move(message));
  thread.is_foreign = said.is_foreign();
  if (thread.is_foreign) {
    thread.has_id = !tags_.conversation.empty();
    said.wants_reply = thread.wants_reply = tags_.wants_reply || protocol != no_protocol_;
    thread.past.initiator = hash_text(said.sender);
    thread.past.label = tags_.reply_with.empty() ? 0 : own_label(said);
    thread.past.is_question = !thread.has_ended();
    const auto& states = thread.past.protocol->states;
    if (protocol == no_protocol_ && std::all_of(states.begin() + 2, states.end(), std::mem_fn(&State::ended)))
      ++unruled;
  }
  if (thread.past.protocol->exclusive && checks_exclusion) engage(said, thread);
  note_labels(said, thread);
  retire(said.thread, thread);
}

void Auditor::refuse_opening(const Said& said, Term protocol) {
  for (const Language* language : rules_.languages_of(said.receiver)) {
    if (const Protocol* version = language->protocol(protocol))
      return report(said, misfit(EventKind::violation, said, *version, version->start(), Role::initiator));
  }
  report(said, finding(EventKind::violation, said,
                       fmt::format("{} does not speak the protocol {}", said.receiver, protocol.text())));
}

bool Auditor::names_unknown_protocol(const Said& said) const {
  const std::string& named = said.entry.message.protocol;
  return !named.empty() && !rules_.protocol(named);
}

/// The log itself shows that it has left out what the message goes on from, or that may have been forgotten.
bool Auditor::lacks_beginning(const Said& said) {
  if (ended_.may_have_forgotten() && said.performative) {
    // A run names a conversation after its initiator, so nobody else can open it.
    const std::string_view name = said.entry.message.conversation;
    if (!can_open(said) || (!said.is_foreign() && initiator_of(name) == said.receiver)) return true;
  }
  const bool cites_unknown = !tags_.in_reply_to.empty() && !key_of_cited(said) &&
                             authored_.find(label_key(tags_.in_reply_to, said.receiver, {})) == nullptr;
  return (is_tail_ || cites_unknown || headless_.find(said.thread) != nullptr) && said.performative && !can_open(said);
}

void Auditor::leave_unjudged(const Said& said) {
  headless_.put(said.thread, true);
  if (!tags_.reply_with.empty()) labels_.put(own_label(said), said.thread);
  if (unjudged.count++ > 0) return;
  unjudged.first = said.entry;
  if (names_unknown_protocol(said)) {
    unjudged.cause = fmt::format("the ACL has no protocol {}; give one that has with --acl. It has {}",
                                 said.entry.message.protocol, listing(rules_.protocol_names()));
  } else {
    unjudged.cause = fmt::format("the log lacks the beginning of {}{}", name_of_conversation(said),
                                 ended_.may_have_forgotten() ? ", or it ended too long ago to be remembered" : "");
  }
}

void Auditor::go_on(Said& said, Thread& thread) {
  said.protocol = thread.past.protocol;
  const Role role = said.role = role_in(thread, said);
  if (thread.has_stand_ins && was_told_to_another(said, thread)) return;
  const Protocol& protocol = *thread.past.protocol;
  const std::string& named = said.entry.message.protocol;
  const auto report_on = [&](Finding found) {
    found.conversation = thread.conversation;
    report(said, found);
  };
  const auto misfit_at = [&](EventKind kind, Role party) {
    return misfit(kind, said, protocol, thread.party(party).standing(), role);
  };
  note_labels(said, thread);
  if (thread.engagement && role == Role::initiator && std::exchange(thread.engagement->is_rival, false))
    charge_overlaps(thread.engagement.get());
  if (role == Role::participant && checks_exclusion && thread.checked_at.value_or(node) != node &&
      is_ongoing(*thread.engagement, time_of(said)))
    engage(said, thread);
  if (!named.empty() && named != protocol.name.text() && rules_.protocol(named) != protocol.name) {
    Finding found = misfit_at(EventKind::violation, role);
    found.reason = fmt::format("the conversation follows {}, not {}", protocol.name.text(), named);
    return report_on(std::move(found));
  }
  // A violation leaves the thread as it was, and so does the complaint about it.
  if (thread.offender == other(role) && said.performative && said.performative.text() == "not_understood" &&
      thread.offence == (tags_.in_reply_to.empty() ? 0 : cited_label(said))) {
    thread.offender.reset();
    return;
  }
  Utterance message = utterance(said);
  said.answers_cancel = message.answers_cancel = answers_cancel(said, thread);
  if (message.answers_cancel) thread.cancel = 0;
  if (!said.performative || !thread.party(role).says(bindings_, message)) {
    // A cancel that crossed the final reply may still be answered.
    if (message.answers_cancel && thread.party(role).standing().state->ended) return;
    if (thread.is_foreign) thread.offender = role;
    thread.offence = tags_.reply_with.empty() ? 0 : own_label(said);
    return report_on(misfit_at(EventKind::violation, role));
  }
  // JADE gives a subscription's cancel the subscription's own label, which tells nothing.
  if (!tags_.reply_with.empty() && said.performative.text() == "cancel" && own_label(said) != thread.past.label)
    thread.cancel = own_label(said);
  if (!thread.party(other(role)).hears(bindings_, std::move(message)))
    report_on(misfit_at(EventKind::late, other(role)));
  retire(said.thread, thread);
}

bool Auditor::is_after_the_end(const Said& said) {
  const Remains* remains = ended_.find(said.thread);
  if (remains == nullptr) return false;
  const bool is_late =
      said.performative && (remains->at(said.sender < said.receiver ? 0 : 1) & rules_.bit_of(said.performative)) != 0;
  report(said, finding(is_late ? EventKind::late : EventKind::violation, said,
                       "the thread has ended, and nothing is allowed"));
  return true;
}

Finding Auditor::finding(EventKind kind, const Said& said, std::string reason) {
  return {kind, &said.entry, said.sender,      said.receiver, name_of_conversation(said), said.entry.message.protocol,
          {},   {},          std::move(reason)};
}

Finding Auditor::misfit(EventKind kind, const Said& said, const Protocol& protocol, Standing standing, Role role) {
  Finding found = finding(kind, said, explain_refusal(protocol, standing, role));
  if (!said.performative)
    found.reason = fmt::format("the ACL has no performative {}; {}", said.entry.message.performative, found.reason);
  found.protocol = protocol.name.text();
  found.state = to_string(standing.term);
  found.allowed = acts_of(*standing.state, role);
  return found;
}

void Auditor::report(const Said& said, const Finding& found) {
  ++tally[found.kind];
  if (said.entry.kind == EventKind::sent && said.entry.message.syntax == wire::Syntax::tropism)
    count_in(foreseen_, key_of_finding(said.thread, found.kind));
  on_finding(found);
}

std::vector<Debt> Auditor::finish() {
  charge_overlaps(nullptr);
  std::vector<Thread*> open_threads;
  for (const auto& [key, thread] : threads_) {
    // Nothing is owed to a party that has left.
    if (!thread->is_over(bindings_, latest_) && thread->wants_reply) open_threads.push_back(thread.get());
  }
  std::ranges::sort(open_threads, {}, &Thread::number);
  std::vector<Debt> all;
  for (Thread* thread : open_threads) {
    const Standing first = thread->party(Role::initiator).standing();
    const Standing second = thread->party(Role::participant).standing();
    const auto& [initiator, participant] = thread->names;
    const bool participant_owes = second.state->gives_turn(Role::participant);
    if (participant_owes)
      all.push_back({participant, initiator, thread->conversation, thread->past.protocol, second, Role::participant});
    // Where both may speak, as when the initiator may cancel, it is the participant that owes.
    if (first.state->gives_turn(Role::initiator) && !(participant_owes && first.state->gives_turn(Role::participant)))
      all.push_back({initiator, participant, thread->conversation, thread->past.protocol, first, Role::initiator});
  }
  return all;
}

void Auditor::mark() {
  for (const auto& [key, thread] : threads_) {
    for (const Party& party : thread->parties) party.mark(rules_.terms());
  }
}

}  // namespace tropism::audit
