// Judges a log from its messages alone, one entry at a time.
#pragma once

#include <functional>

#include "verify/audit_links.hpp"
#include "verify/audit_names.hpp"
#include "verify/audit_party.hpp"
#include "wire/log_entry.hpp"

namespace tropism::audit {

/// A message that was not allowed, or was late.
struct Finding {
  EventKind kind = EventKind::violation;
  const wire::LogEntry* entry = nullptr;
  std::string_view sender;
  std::string_view receiver;
  std::string conversation;
  std::string protocol;
  std::string state;
  std::vector<std::string> allowed;
  std::string reason;
};

/// A reply that is owed at the end of the log.
struct Debt {
  std::string_view agent;
  std::string_view peer;
  std::string_view conversation;
  const Protocol* protocol;
  Standing standing;
  Role role;
};

/// A message to one receiver, with the names resolved.
struct Said {
  const wire::LogEntry& entry;
  std::string_view sender;
  std::string_view receiver;
  /// No term if no ACL has it.
  Term performative;
  std::uint64_t thread = 0;
};

class Auditor {
 public:
  /// `protocol`, if not empty, is for the conversations that name none. Throws InputError if there is no such one.
  Auditor(Rulebook& rules, const std::string& protocol);

  /// Throws InputError for a message that lacks a party.
  void take(const wire::LogEntry& entry, Beginning beginning = Beginning::here);
  /// In the order in which their threads began.
  std::vector<Debt> debts();
  /// Keeps the terms that it holds through a sweep.
  void mark();

  std::function<void(const Finding&)> on_finding;
  /// May be left empty. It hears of every message, allowed or not.
  std::function<void(const Said&)> on_message;
  Tally tally;
  std::uint64_t threads_begun = 0;

 private:
  struct Thread : Pooled {
    Thread(const Party::Protocols& initiators, const Party::Protocols& participants)
        : protocol(initiators.front()), parties{{{Role::initiator, initiators}, {Role::participant, participants}}} {}

    [[nodiscard]] Role role_of(std::string_view agent) const {
      return agent == names[0] ? Role::initiator : Role::participant;
    }
    Party& party(Role role) { return parties.at(static_cast<std::size_t>(role)); }
    [[nodiscard]] bool has_ended() const {
      return parties[0].standing().state->ended && parties[1].standing().state->ended;
    }

    const Protocol* protocol;
    std::array<Party, 2> parties;
    std::array<std::string, 2> names;
    std::string conversation;
    std::uint64_t number = 0;
    /// The key of its first `:reply-with`, or 0.
    std::uint64_t label = 0;
    bool is_retiring = false;
  };
  /// All that is kept of an old thread: the acts that each party may yet send late, for the lesser name first.
  using Remains = std::array<std::uint32_t, 2>;

  void take_event(const wire::LogEntry& entry);
  void take_message(Said& said, Beginning beginning);
  bool can_open(const Said& said);
  std::uint64_t key_of_thread(const Said& said);
  std::uint64_t key_without_names(const Said& said);
  void open(const Said& said);
  Term protocol_for(const Said& said);
  Party::Protocols versions(std::string_view agent, Term protocol, Utterance& opening);
  void refuse_opening(const Said& said, Term protocol);
  void go_on(const Said& said, Thread& thread);
  bool is_after_the_end(const Said& said);
  void note_label(const Said& said, Thread& thread);
  void retire(std::uint64_t key, Thread& thread);
  void bury(std::uint64_t key);
  Thread* thread_at(std::uint64_t key);
  static Finding finding(EventKind kind, const Said& said, std::string reason);
  static Finding misfit(EventKind kind, const Said& said, const Protocol& protocol, Standing standing, Role role);
  void report(const Said& said, const Finding& found);

  Rulebook& rules_;
  Bindings bindings_;
  Term usual_protocol_;
  Identities identities_;
  std::int64_t latest_ = no_time;
  boost::unordered_flat_map<std::uint64_t, std::unique_ptr<Thread>> threads_;
  /// Ended threads stay whole for a while, for the messages that crossed their ends.
  std::deque<std::uint64_t> retiring_;
  Recent<Remains> ended_;
  /// From labels to threads. A thread's first label is kept for as long as the thread is.
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> first_labels_;
  Recent<std::uint64_t> labels_;
  /// By thread and kind, the findings that a transcript may go on to record itself.
  Recent<std::uint32_t> foreseen_;
};

}  // namespace tropism::audit
