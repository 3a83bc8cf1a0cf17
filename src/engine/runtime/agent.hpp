#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/runtime/mail.hpp"

namespace tropism {

/// By ticket, the actions that an inhabitant has asked of its environment. One that is dropped stays until its outcome.
using Errands = std::map<std::uint32_t, Ref<Intention>>;

struct AgentFields {
  /// In order of creation.
  std::uint32_t index = 0;
  bool is_external = false;
  bool has_work = false;
  bool stopping = false;
  bool stopped = false;
  /// It waits for another node's answer to a `spawn`.
  bool is_suspended = false;
  /// It lives on another node, and this is only its entry in the directory.
  bool is_remote = false;
  std::uint16_t node = 0;
  /// How often it has stopped or come back, by which a node tells newer news of it from older.
  std::uint32_t comings_and_goings = 0;
  /// Which of the runtime's records are kept as facts too.
  Spaces mirrored;
  /// The exclusive conversations that it has been drawn into, and that have not ended here.
  std::uint32_t exclusive_sides = 0;
  Mailbox mailbox;
  List<Intention, Intention> queue;
  List<Intention, Intention> running;
  /// The `await`s whose conditions may have come to hold.
  Lookout::Stirred stirred;
  /// Only an inhabitant has it.
  std::unique_ptr<Errands> errands;
  /// Of an environment, the `percepts` that have reported a rule error.
  ThinVector<std::uint32_t> faulted_percepts;
  /// The live ones. It holds a reference to each.
  KeyMap<Conversation*> conversations;
  std::uint64_t conversation_count = 0;
  /// To be forgotten after the next `trigger_all`.
  Conversation* ended = nullptr;
  ThinVector<Lease> expiring;
  /// Its name as text.
  std::string label;
  std::uint64_t label_hash = 0;
};

struct Agent : Mind, Pooled, AgentFields {
  Agent(const RuleSet& its_rules, Term its_name, Term its_number, std::uint32_t its_index);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  ~Agent();

  [[nodiscard]] Conversation* conversation(std::uint64_t key) const {
    Conversation* const* found = conversations.find(key);
    return found == nullptr ? nullptr : *found;
  }
  /// In the order of the agent's own numbers for them.
  [[nodiscard]] std::vector<Conversation*> live_conversations() const;
  /// Queued and running, oldest first.
  [[nodiscard]] std::vector<Intention*> intentions() const;
  /// Oldest first.
  [[nodiscard]] std::vector<Fact*> percepts() const;
  /// `visit` differs from that of any earlier walk.
  void mark(Terms& terms, std::uint64_t visit);
  /// Without a word to anyone. Their mirrors are left.
  void discard_intentions_and_conversations();
};

inline std::uint64_t Mail::conversation() const { return conversation_key(initiator->label_hash, number); }

std::string conversation_label(const Conversation& conversation);

}  // namespace tropism
