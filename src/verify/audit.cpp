#include "verify/audit.hpp"

#include <fmt/format.h>

#include "term/print.hpp"

namespace tropism::audit {
namespace {

constexpr std::size_t most_retiring = 512;

std::uint64_t key_of_finding(std::uint64_t thread, EventKind kind) {
  return mix(thread, static_cast<std::uint64_t>(kind));
}

std::int64_t time_of(const Said& said) { return said.entry.time.value_or(no_time); }

std::string name_of_conversation(const Said& said) {
  const wire::Message& message = said.entry.message;
  for (const std::string* name : {&message.conversation, &message.in_reply_to, &message.reply_with}) {
    if (!name->empty()) return *name;
  }
  return fmt::format("#{}", said.entry.seq);
}

}  // namespace

Auditor::Auditor(Rulebook& rules, const std::string& protocol) : rules_(rules), bindings_(rules.terms()) {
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
  const std::string_view sender = identities_.of(message.sender.name, message.syntax);
  const Term performative = rules_.performative(message.performative);
  for (const wire::AgentId& receiver : message.receivers) {
    Said said{entry, sender, identities_.of(receiver.name, message.syntax), performative};
    ++tally[EventKind::sent];
    take_message(said, beginning);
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
    if (event.kind == EventKind::timeout) {
      thread->party(role).times_out(bindings_, entry.time.value_or(no_time));
    } else {
      thread->party(role).breaks(thread->protocol->broken(), true);
      thread->party(other(role)).breaks(thread->protocol->broken(), false);
    }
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
    found = misfit(kind, said, *thread->protocol, standing, thread->role_of(event.sender));
    found.reason = entry.text;
  }
  report(said, found);
}

void Auditor::take_message(Said& said, Beginning beginning) {
  said.thread = key_of_thread(said);
  if (said.sender == said.receiver)
    return report(said, finding(EventKind::violation, said, "an agent cannot send to itself"));
  if (Thread* thread = thread_at(said.thread)) return go_on(said, *thread);
  if (beginning == Beginning::elsewhere || (beginning == Beginning::maybe_here && !can_open(said))) return;
  if (!is_after_the_end(said)) open(said);
}

bool Auditor::can_open(const Said& said) {
  Utterance message(said.performative, time_of(said), said.entry.message);
  return said.performative && !versions(said.sender, protocol_for(said), message).empty();
}

std::uint64_t Auditor::key_of_thread(const Said& said) {
  const wire::Message& message = said.entry.message;
  if (!message.conversation.empty()) return thread_key(message.conversation, said.sender, said.receiver);
  if (message.in_reply_to.empty()) return key_without_names(said);
  // KQML's `next` and `discard` may refer to their sender's own opening.
  for (const std::uint64_t label : {label_key(message.in_reply_to, said.receiver, said.sender),
                                    label_key(message.in_reply_to, said.sender, said.receiver)}) {
    if (const auto first = first_labels_.find(label); first != first_labels_.end()) return first->second;
    if (const std::uint64_t* key = labels_.find(label)) return *key;
  }
  return thread_key(message.in_reply_to, said.sender, said.receiver);
}

/// A message that refers to nothing goes on with the pair's last such thread if it can, or if it can open no other.
std::uint64_t Auditor::key_without_names(const Said& said) {
  const std::uint64_t pair = thread_key({}, said.sender, said.receiver);
  if (const std::uint64_t* last = labels_.find(pair); last != nullptr && said.performative) {
    Utterance message(said.performative, time_of(said), said.entry.message);
    Thread* thread = thread_at(*last);
    const Role role = thread == nullptr ? Role::initiator : thread->role_of(said.sender);
    const bool fits =
        thread != nullptr && message.from(bindings_, thread->party(role).standing(), role).state != nullptr;
    const bool is_labelled = !said.entry.message.reply_with.empty();
    if ((fits && !is_labelled) || versions(said.sender, protocol_for(said), message).empty()) return *last;
  }
  const std::uint64_t fresh = mix(pair, tally.messages());
  labels_.put(pair, fresh);
  return fresh;
}

Term Auditor::protocol_for(const Said& said) {
  const wire::Message& message = said.entry.message;
  if (!message.protocol.empty()) return rules_.protocol(message.protocol);
  if (usual_protocol_) return usual_protocol_;
  const Language& language = *rules_.languages_of(said.sender).front();
  // KQML has no way to name a protocol: its opening act says what is to follow.
  if (message.syntax == wire::Syntax::kqml && said.performative) {
    for (const Protocol* protocol : language.protocols) {
      if (protocol->name.text().starts_with("kqml_") && protocol->opens_with(said.performative)) return protocol->name;
    }
  }
  return language.no_protocol().name;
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

void Auditor::open(const Said& said) {
  const Term protocol = protocol_for(said);
  if (!said.performative) return refuse_opening(said, protocol);
  Utterance message(said.performative, time_of(said), said.entry.message);
  const Party::Protocols initiators = versions(said.sender, protocol, message);
  const Party::Protocols participants =
      rules_.languages().size() == 1 ? initiators : versions(said.receiver, protocol, message);
  if (initiators.empty() || participants.empty()) return refuse_opening(said, protocol);
  Thread& thread = *(threads_[said.thread] = std::make_unique<Thread>(initiators, participants));
  thread.names[0] = said.sender;
  thread.names[1] = said.receiver;
  thread.conversation = name_of_conversation(said);
  thread.number = ++threads_begun;
  thread.party(Role::initiator).says(bindings_, message);
  thread.party(Role::participant).hears(bindings_, std::move(message));
  note_label(said, thread);
  retire(said.thread, thread);
}

void Auditor::refuse_opening(const Said& said, Term protocol) {
  for (const Language* language : rules_.languages_of(said.receiver)) {
    if (const Protocol* version = language->protocol(protocol))
      return report(said, misfit(EventKind::violation, said, *version, version->start(), Role::initiator));
  }
  report(said, finding(EventKind::violation, said,
                       fmt::format("the ACL has no protocol {}; it has {}", said.entry.message.protocol,
                                   listing(rules_.protocol_names()))));
}

void Auditor::go_on(const Said& said, Thread& thread) {
  const Role role = thread.role_of(said.sender);
  const Protocol& protocol = *thread.protocol;
  const std::string& named = said.entry.message.protocol;
  const auto report_on = [&](Finding found) {
    found.conversation = thread.conversation;
    report(said, found);
  };
  const auto misfit_at = [&](EventKind kind, Role party) {
    return misfit(kind, said, protocol, thread.party(party).standing(), role);
  };
  note_label(said, thread);
  if (!named.empty() && named != protocol.name.text() && rules_.protocol(named) != protocol.name) {
    Finding found = misfit_at(EventKind::violation, role);
    found.reason = fmt::format("the conversation follows {}, not {}", protocol.name.text(), named);
    return report_on(std::move(found));
  }
  Utterance message(said.performative, time_of(said), said.entry.message);
  if (!said.performative || !thread.party(role).says(bindings_, message))
    return report_on(misfit_at(EventKind::violation, role));
  if (!thread.party(other(role)).hears(bindings_, std::move(message)))
    report_on(misfit_at(EventKind::late, other(role)));
  retire(said.thread, thread);
}

bool Auditor::is_after_the_end(const Said& said) {
  const Remains* remains = ended_.find(said.thread);
  if (remains == nullptr) {
    // A run names a conversation after its initiator, so nobody else can open it.
    const std::string_view name = said.entry.message.conversation;
    if (!ended_.may_have_forgotten() || said.entry.message.syntax != wire::Syntax::tropism ||
        name.substr(0, name.rfind(':')) != said.receiver)
      return false;
  }
  const bool is_late = remains != nullptr && said.performative &&
                       (remains->at(said.sender < said.receiver ? 0 : 1) & rules_.bit_of(said.performative)) != 0;
  report(said, finding(is_late ? EventKind::late : EventKind::violation, said,
                       "the thread has ended, and nothing is allowed"));
  return true;
}

void Auditor::note_label(const Said& said, Thread& thread) {
  const std::string& label = said.entry.message.reply_with;
  if (label.empty()) return;
  const std::uint64_t key = label_key(label, said.sender, said.receiver);
  if (thread.label == 0) {
    first_labels_[thread.label = key] = said.thread;
  } else {
    if (key != thread.label) first_labels_.erase(key);
    labels_.put(key, said.thread);
  }
}

void Auditor::retire(std::uint64_t key, Thread& thread) {
  if (!thread.has_ended() || std::exchange(thread.is_retiring, true)) return;
  retiring_.push_back(key);
  if (retiring_.size() <= most_retiring) return;
  bury(retiring_.front());
  retiring_.pop_front();
}

void Auditor::bury(std::uint64_t key) {
  const auto found = threads_.find(key);
  Thread& thread = *found->second;
  thread.is_retiring = false;
  if (!thread.has_ended()) return;
  Remains remains{};
  for (const Role role : {Role::initiator, Role::participant}) {
    std::uint32_t& acts = remains.at((role == Role::initiator) == (thread.names[0] < thread.names[1]) ? 0 : 1);
    for (const State* state : thread.party(role).possible_states(bindings_)) {
      for (const Arc& arc : state->arcs) acts |= arc.role == role ? rules_.bit_of(arc.performative) : 0;
    }
  }
  ended_.put(key, remains);
  if (const auto label = first_labels_.find(thread.label); label != first_labels_.end() && label->second == key) {
    labels_.put(thread.label, key);
    first_labels_.erase(label);
  }
  threads_.erase(found);
}

Auditor::Thread* Auditor::thread_at(std::uint64_t key) {
  const auto found = threads_.find(key);
  return found == threads_.end() ? nullptr : found->second.get();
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
  if (said.entry.kind == EventKind::sent && said.entry.message.syntax == wire::Syntax::tropism) {
    const std::uint64_t key = key_of_finding(said.thread, found.kind);
    const std::uint32_t* before = foreseen_.find(key);
    foreseen_.put(key, before == nullptr ? 1 : *before + 1);
  }
  on_finding(found);
}

std::vector<Debt> Auditor::debts() {
  std::vector<Thread*> open_threads;
  for (const auto& [key, thread] : threads_) {
    for (Party& party : thread->parties) party.age(bindings_, latest_);
    // Nothing is owed to a party that has left.
    const auto has_left = [](const Party& party) { return party.standing().state->ended; };
    if (std::ranges::none_of(thread->parties, has_left)) open_threads.push_back(thread.get());
  }
  std::ranges::sort(open_threads, {}, &Thread::number);
  std::vector<Debt> all;
  for (Thread* thread : open_threads) {
    const Standing first = thread->party(Role::initiator).standing();
    const Standing second = thread->party(Role::participant).standing();
    const auto& [initiator, participant] = thread->names;
    const bool participant_owes = second.state->gives_turn(Role::participant);
    if (participant_owes)
      all.push_back({participant, initiator, thread->conversation, thread->protocol, second, Role::participant});
    // Where both may speak, as when the initiator may cancel, it is the participant that owes.
    if (first.state->gives_turn(Role::initiator) && !(participant_owes && first.state->gives_turn(Role::participant)))
      all.push_back({initiator, participant, thread->conversation, thread->protocol, first, Role::initiator});
  }
  return all;
}

void Auditor::mark() {
  for (const auto& [key, thread] : threads_) {
    for (const Party& party : thread->parties) party.mark(rules_.terms());
  }
}

}  // namespace tropism::audit
