#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/runtime/world_view.hpp"

namespace tropism {

/// The conversations that had begun by some moment, and that nobody had any more to do with.
class Bygones {
 public:
  explicit Bygones(WorldView world) {
    const auto keep = [&](const Conversation& conversation) { current_.insert(conversation.key); };
    for (const Agent* agent : world.agents()) {
      if (agent->is_remote) remote_.insert(agent->label_hash);
      if (agent->conversation_count > 0) begun_[agent->label_hash] = agent->conversation_count;
      for (const Conversation* conversation : agent->live_conversations()) {
        if (conversation->unended > 0) keep(*conversation);
      }
      for (const Intention* intention : agent->intentions()) {
        if (intention->conversation) keep(*intention->conversation);
      }
      for (const Mail* mail = agent->mailbox.first(); mail != nullptr; mail = mail->next) {
        if (mail->initiator != nullptr) current_.insert(mail->conversation());
      }
    }
  }

  /// How many conversations an agent of another node had begun is not known here, so a side goes by its own number.
  [[nodiscard]] bool has(const Side& side) const {
    return has(side.conversation) &&
           (!remote_.contains(hash_text(side.peer)) || had_begun(hash_text(side.agent), side.local_id));
  }

  /// One that began on another node must be known to have reached this one by then.
  [[nodiscard]] bool has(std::string_view conversation) const {
    const std::optional<ConversationId> id = ConversationId::read(conversation);
    if (!id) return false;
    const std::uint64_t initiator = hash_text(id->initiator);
    return (remote_.contains(initiator) || had_begun(initiator, id->number)) && !current_.contains(id->key());
  }

 private:
  [[nodiscard]] bool had_begun(std::uint64_t agent, std::uint64_t number) const {
    const auto count = begun_.find(agent);
    return count != begun_.end() && number <= count->second;
  }

  boost::unordered_flat_set<std::uint64_t> remote_;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> begun_;
  boost::unordered_flat_set<std::uint64_t> current_;
};

}  // namespace tropism
