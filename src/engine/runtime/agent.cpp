#include "engine/runtime/agent.hpp"

#include <algorithm>

#include "language/term/print.hpp"

namespace tropism {
namespace {

/// Shows a sweep the terms that the runtime's records hold.
class Marker {
 public:
  Marker(Terms& terms, std::uint64_t visit) : terms_(terms), visit_(visit) {}

  void core(Conversation& conversation) {
    if (std::exchange(conversation.visit, visit_) == visit_) return;
    terms_.mark(conversation.name);
    for (const Thread& thread : conversation.threads) {
      terms_.mark(thread.peer);
      terms_.mark(thread.standing.term);
    }
  }

  void live(Conversation& conversation) {
    core(conversation);
    for (const Lease& lease : conversation.leases) terms_.mark(lease.belief);
    for (const Listener& listener : conversation.listeners) {
      frame(listener.nested.frame);
      context(listener.context);
    }
  }

  void intention(const Intention& intention) {
    for (const Term term : {intention.act, intention.receivers, intention.content}) terms_.mark(term);
    if (intention.conversation) core(*intention.conversation);
    context(intention.context);
    for (const Nested& nested : intention.nested) frame(nested.frame);
    if (!intention.pause) return;
    frame(intention.pause->frame);
    for (const PendingBinding& binding : intention.pause->pending) terms_.mark(binding.value);
  }

 private:
  void context(const Context& context) {
    context.for_each([&](Conversation& conversation) { core(conversation); });
  }
  void frame(const ThinVector<Term>& frame) {
    for (const Term term : frame) terms_.mark(term);
  }

  Terms& terms_;
  std::uint64_t visit_;
};

}  // namespace

Agent::Agent(const RuleSet& its_rules, Term its_name, Term its_number, std::uint32_t its_index)
    : Mind(its_rules, its_name, its_number),
      index(its_index),
      is_external(its_rules.is_external),
      mirrored(its_rules.reads),
      label(to_string(its_name)),
      label_hash(hash_text(label)) {}

Agent::~Agent() { discard_intentions_and_conversations(); }

void Agent::discard_intentions_and_conversations() {
  for (auto* list : {&queue, &running})
    list->clear_and_dispose([](Intention* intention) { intrusive_ptr_release(intention); });
  // Listeners refer to conversations, their own among them.
  conversations.for_each([](Conversation* conversation) { conversation->listeners.clear(); });
  conversations.for_each([](Conversation* conversation) { intrusive_ptr_release(conversation); });
  conversations.clear();
  ended = nullptr;
  exclusive_sides = 0;
}

std::vector<Conversation*> Agent::live_conversations() const {
  std::vector<Conversation*> all;
  conversations.for_each([&](Conversation* conversation) { all.push_back(conversation); });
  std::ranges::sort(all, {}, &Conversation::local_id);
  return all;
}

std::vector<Intention*> Agent::intentions() const {
  std::vector<Intention*> all;
  for (const auto* list : {&running, &queue}) {
    for (const Intention& intention : *list) all.push_back(const_cast<Intention*>(&intention));
  }
  std::ranges::sort(all, {}, &Intention::id);
  return all;
}

void Agent::mark(Terms& terms, std::uint64_t visit) {
  Mind::mark(terms);
  Marker marker(terms, visit);
  conversations.for_each([&](Conversation* conversation) { marker.live(*conversation); });
  for (const auto* list : {&queue, &running}) {
    for (const Intention& intention : *list) marker.intention(intention);
  }
  for (const Lease& lease : expiring) terms.mark(lease.belief);
  for (const Mail* mail = mailbox.first(); mail != nullptr; mail = mail->next) {
    terms.mark(mail->performative);
    terms.mark(mail->content);
  }
}

void print_conversation(std::string& out, const Agent& initiator, std::uint64_t number) {
  (out += initiator.label) += ':';
  print_integer(out, static_cast<std::int64_t>(number));
}

std::string conversation_label(const Conversation& conversation) {
  if (conversation.initiator == nullptr) return std::string(conversation.name.text());
  std::string label;
  print_conversation(label, *conversation.initiator, conversation.number);
  return label;
}

}  // namespace tropism
