// Which thread a message belongs to, and when a thread is forgotten.
#include "outside/wire/tokens.hpp"
#include "tools/audit/auditor.hpp"

namespace tropism::audit {
namespace {

constexpr std::size_t most_retiring = 512;

/// The `:reply-with` of the query inside KQML's `standby`, `subscribe` or `broker-one`, which the answers may cite.
std::string inner_label(const wire::Message& message) try {
  const std::string content = wire::lower_case(message.content.value_or(""));
  wire::Tokens tokens(content, wire::Syntax::kqml);
  while (!tokens.at_end()) {
    if (tokens.next().is_word(":reply-with")) return std::string(tokens.expression(tokens.next()));
  }
  return {};
} catch (const wire::Malformed&) {
  return {};
}

}  // namespace

Auditor::Thread* Auditor::thread_at(std::uint64_t key) {
  const auto found = threads_.find(key);
  return found == threads_.end() ? nullptr : found->second.get();
}

std::uint64_t Auditor::key_of_thread(const Said& said) {
  if (tags_.conversation.empty()) {
    if (tags_.in_reply_to.empty()) return key_without_names(said);
    return key_of_cited(said).value_or(thread_key(tags_.in_reply_to, said.sender, said.receiver));
  }
  const std::uint64_t first = thread_key(tags_.conversation, said.sender, said.receiver);
  if (!said.is_foreign()) return first;
  const std::uint64_t* renewed = renewals_.find(first);
  if (renewed == nullptr && threads_.contains(first)) return first;
  const std::uint64_t latest = renewed == nullptr ? first : *renewed;
  // The label tells apart the dialogues that have had this id. It also leads to one that began with no id.
  const std::optional<std::uint64_t> cited = key_of_cited(said);
  const Thread* thread = cited ? thread_at(*cited) : nullptr;
  if (thread == nullptr) return renewed != nullptr ? cited.value_or(latest) : latest;
  if (thread->has_id) return wire::same_but_for_case(thread->conversation, tags_.conversation) ? *cited : latest;
  if (renewed == nullptr) renewals_.put(first, *cited);
  return *cited;
}

std::optional<std::uint64_t> Auditor::key_of_cited(const Said& said) {
  if (tags_.in_reply_to.empty()) return std::nullopt;
  // KQML's `next` and `discard` may refer to their sender's own opening.
  for (const std::uint64_t label : {cited_label(said), label_key(tags_.in_reply_to, said.sender, said.receiver)}) {
    if (const auto first = first_labels_.find(label); first != first_labels_.end()) return first->second;
    if (const std::uint64_t* key = labels_.find(label)) return *key;
  }
  return std::nullopt;
}

/// A message that refers to nothing goes on with the pair's last such thread if it can. If it can open no other, it
/// goes on with an earlier one that it fits.
std::uint64_t Auditor::key_without_names(const Said& said) {
  constexpr int most_open = 1000;
  const auto fits = [&](std::uint64_t key) {
    Utterance message = utterance(said);
    Thread* thread = thread_at(key);
    const Role role = thread == nullptr ? Role::initiator : role_in(*thread, said);
    return thread != nullptr && message.from(bindings_, thread->party(role).standing(), role).state != nullptr;
  };
  const auto is_open = [&](std::uint64_t key) { return thread_at(key) != nullptr && !thread_at(key)->has_ended(); };
  // The pair leads to its last thread, and each of those to an earlier one. Ended ones drop out as they are passed.
  const auto open_before = [&](std::uint64_t key) {
    const std::uint64_t* earlier = labels_.find(key);
    while (earlier != nullptr && *earlier != 0 && !is_open(*earlier)) earlier = labels_.find(*earlier);
    return earlier == nullptr ? 0 : *earlier;
  };
  const std::uint64_t pair = thread_key({}, said.sender, said.receiver);
  if (const std::uint64_t* found = labels_.find(pair); found != nullptr && said.performative) {
    const std::uint64_t last = *found;
    if (fits(last) && tags_.reply_with.empty()) return last;
    if (!can_open(said)) {
      std::uint64_t key = last;
      for (int tried = 0; key != 0 && tried < most_open && !fits(key); ++tried) {
        const std::uint64_t earlier = open_before(key);
        labels_.put(std::exchange(key, earlier), earlier);
      }
      return key != 0 ? key : last;
    }
  }
  const std::uint64_t fresh = mix(pair, tally.messages());
  if (const std::uint64_t earlier = open_before(pair); earlier != 0) labels_.put(fresh, earlier);
  labels_.put(pair, fresh);
  return fresh;
}

/// A `:reply-to` lets other agents hear, and speak, for the sender.
void Auditor::follow_stand_in(Said& said) {
  if (stand_ins_.is_empty()) return;
  const Thread* own = thread_at(said.thread);
  for (const bool by_label : {true, false}) {
    if (by_label ? tags_.in_reply_to.empty() : own != nullptr && !own->has_ended()) continue;
    const std::uint64_t* key =
        stand_ins_.find(thread_key(by_label ? tags_.in_reply_to : tags_.conversation, said.sender, said.receiver));
    Thread* thread = key == nullptr ? nullptr : thread_at(*key);
    if (thread == nullptr || (!may_say(said, *thread) && can_open(said))) continue;
    said.thread = *key;
    return;
  }
}

/// One reply may go to several stand-ins, each in a message of its own.
bool Auditor::was_told_to_another(const Said& said, const Thread& thread) {
  const wire::Message& message = said.entry.message;
  const std::uint64_t reply = mix(mix(mix(hash_text(said.sender), thread.number), hash_text(message.performative)),
                                  hash_text(message.content.value_or("")));
  const std::uint32_t told = count_in(tellings_, mix(reply, hash_text(said.receiver)));
  const std::uint32_t* judged = tellings_.find(reply);
  if (judged != nullptr && told <= *judged) return true;
  tellings_.put(reply, told);
  return false;
}

/// Other platforms use an id again. A message that does not belong to the dialogue which last had it begins another.
bool Auditor::begins_anew(Said& said) {
  Thread* thread = thread_at(said.thread);
  const Past* past = thread != nullptr ? &thread->past : pasts_.find(said.thread);
  if (past == nullptr || !said.performative) return false;
  const bool was_cited = !tags_.in_reply_to.empty();
  if (thread != nullptr && !thread->is_over(bindings_, time_of(said))) {
    // It has no label, and no other thread to belong to.
    if (!was_cited && tags_.reply_with.empty() && thread->earlier == 0) return false;
    if (may_say(said, *thread)) return false;
    if (is_complaint(said, *past)) return true;
    // A slow answer to the dialogue before.
    if (Thread* earlier = thread_at(thread->earlier); earlier != nullptr && !was_cited && may_say(said, *earlier)) {
      said.thread = thread->earlier;
      return false;
    }
    // An initiator that named no protocol has not promised to finish, and one whose deadline has passed need not.
    return !was_cited && !tags_.reply_with.empty() && own_label(said) != past->label &&
           said.sender == thread->names[0] && protocol_for(said) == past->protocol->name && can_open(said) &&
           (said.entry.message.protocol.empty() ||
            thread->party(Role::initiator).may_have_ended(bindings_, time_of(said)));
  }
  if (is_complaint(said, *past)) return thread == nullptr || !may_say(said, *thread);
  const Protocol& before = *past->protocol;
  // A question has one answer.
  if (before.is_no_protocol) return !past->is_question || !was_cited || cited_label(said) != past->label;
  if (!can_open(said)) return false;
  const Role role = hash_text(said.sender) == past->initiator ? Role::initiator : Role::participant;
  if (role == Role::initiator && before.opens_with(said.performative)) return true;
  const Term protocol = protocol_for(said);
  if (protocol != before.name && protocol != no_protocol_) return true;
  return protocol == no_protocol_ ? !before.lets(role, said.performative) : before.only_opens_with(said.performative);
}

/// Any message may be answered by one of these. The protocol says how its opening may be.
bool Auditor::is_complaint(const Said& said, const Past& past) const {
  const std::string_view act = said.performative.text();
  return (act == "error" || act == "sorry" || act == "not_understood") && !tags_.in_reply_to.empty() &&
         cited_label(said) != past.label;
}

void Auditor::open_anew(Said& said) {
  const std::uint64_t earlier = said.thread;
  const Thread* before = thread_at(earlier);
  const Past past = before != nullptr ? before->past : *pasts_.find(earlier);
  const bool is_aside = is_complaint(said, past);
  said.thread = mix(earlier, tally.messages());
  if (!is_aside && !tags_.conversation.empty())
    renewals_.put(thread_key(tags_.conversation, said.sender, said.receiver), said.thread);
  if (!is_aside && names_unknown_protocol(said)) return leave_unjudged(said);
  // A reply may name the protocol which a message that named none seemed to follow.
  open(said, !is_aside && can_open(said) ? protocol_for(said) : no_protocol_);
  if (Thread* thread = thread_at(said.thread)) thread->earlier = earlier;
}

void Auditor::note_labels(const Said& said, Thread& thread) {
  const wire::Message& message = said.entry.message;
  for (const wire::AgentId& agent : message.reply_to) {
    const std::string_view stand_in = identities_.of(agent.name);
    if (stand_in == said.sender) continue;
    thread.has_stand_ins = true;
    stand_ins_.put(thread_key(tags_.conversation, stand_in, said.receiver), said.thread);
    if (!tags_.reply_with.empty()) stand_ins_.put(thread_key(tags_.reply_with, stand_in, said.receiver), said.thread);
  }
  if (message.form == wire::ContentForm::expression && said.sender == thread.names[0] && is_kqml(message) &&
      !thread.past.protocol->is_no_protocol) {
    if (const std::string label = inner_label(message); !label.empty())
      labels_.put(label_key(label, said.sender, said.receiver), said.thread);
  }
  if (tags_.reply_with.empty()) return;
  const std::uint64_t key = own_label(said);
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
    for (const State* state : thread.party(role).possible_states(bindings_, no_time)) {
      for (const Arc& arc : state->arcs) acts |= arc.role == role ? rules_.bit_of(arc.performative) : 0;
    }
  }
  ended_.put(key, remains);
  if (thread.is_foreign) pasts_.put(key, thread.past);
  if (const auto label = first_labels_.find(thread.label); label != first_labels_.end() && label->second == key) {
    labels_.put(thread.label, key);
    first_labels_.erase(label);
  }
  threads_.erase(found);
}

}  // namespace tropism::audit
