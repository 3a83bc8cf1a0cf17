#include "engine/runtime/agent.hpp"

#include <algorithm>

#include "language/term/print.hpp"

namespace tropism {

Agent::Agent(const RuleSet& its_rules, Term its_name, Term its_number, std::uint32_t its_index)
    : Mind(its_rules, its_name, its_number) {
  index = its_index;
  is_external = its_rules.is_external;
  mirrored = its_rules.reads;
  if (its_rules.habitat != nullptr) errands = std::make_unique<Errands>();
  label = to_string(its_name);
  label_hash = hash_text(label);
}

Agent::~Agent() { discard_intentions_and_conversations(); }

void Agent::discard_intentions_and_conversations() {
  if (errands) errands->clear();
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

std::vector<Fact*> Agent::percepts() const {
  std::vector<Fact*> all;
  facts.for_each_relation([&](const Relation& relation) {
    if (relation.space != Space::percept) return;
    for (const Link* link = relation.facts.first; link != nullptr; link = link->next) all.push_back(link->fact);
  });
  std::ranges::sort(all, {}, &Fact::rank);
  return all;
}

std::string conversation_label(const Conversation& conversation) {
  if (conversation.initiator == nullptr) return std::string(conversation.name.text());
  return ConversationId{conversation.initiator->label, conversation.number}.text();
}

}  // namespace tropism
