// Judges a log from its messages alone, one entry at a time.
#pragma once

#include <functional>

#include "outside/wire/log_entry.hpp"
#include "tools/audit/copies.hpp"
#include "tools/audit/fields.hpp"
#include "tools/audit/links.hpp"
#include "tools/audit/names.hpp"
#include "tools/audit/party.hpp"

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
  /// The same for a reply that had to open a thread of its own as for the message that it answers.
  std::uint64_t dialogue = 0;
  /// That of its thread. Null if it has none, as it was not judged or came after the end.
  const Protocol* protocol = nullptr;
  Role role = Role::initiator;
  bool opens = false;
  bool answers_cancel = false;
  bool wants_reply = true;

  [[nodiscard]] bool is_foreign() const { return entry.message.syntax != wire::Syntax::tropism; }
};

/// The messages of which nothing can be said, and the first of them.
struct Unjudged {
  std::uint64_t count = 0;
  wire::LogEntry first;
  std::string cause;
};

class Auditor {
 public:
  /// `protocol`, if not empty, is for the conversations that name none. Throws InputError if there is no such one.
  Auditor(Rulebook& rules, const std::string& protocol, wire::TimeFormat times = {});

  /// Throws InputError for a message that lacks a party, or has a misspelt field.
  void take(const wire::LogEntry& entry, Beginning beginning = Beginning::here);
  /// At the end of the log. Gives the replies that are owed, in the order in which their threads began.
  std::vector<Debt> finish();
  /// Keeps the terms that it holds through a sweep.
  void mark();

  std::function<void(const Finding&)> on_finding;
  /// May be left empty. It hears of every message, allowed or not.
  std::function<void(const Said&)> on_message;
  /// May be left empty. It hears of each thread that breaks, and who is known to have been told; no name if nobody.
  std::function<void(std::uint64_t thread, std::string_view told)> on_break;
  Tally tally;
  std::uint64_t threads_begun = 0;
  /// Messages of other platforms that opened a thread with no protocol, in an ACL that has no replies there.
  std::uint64_t unruled = 0;
  Unjudged unjudged;
  /// It is turned off where the ends of conversations may be missing.
  bool checks_exclusion = true;
  /// In a cluster, that of the entry in hand.
  std::uint32_t node = 0;

 private:
  /// What decides whether a later message with a thread's id belongs to it.
  struct Past {
    const Protocol* protocol = nullptr;
    std::uint64_t initiator = 0;
    /// The key of the opening's `:reply-with`, or 0.
    std::uint64_t label = 0;
    /// The opening did not end it.
    bool is_question = false;
  };
  /// An exclusive conversation.
  struct Engagement {
    std::string initiator;
    std::string conversation;
    std::vector<std::uint64_t> threads;
    /// Of an overlap that has not been charged.
    bool is_rival = false;
  };
  /// An exclusive conversation's opening, while a party seemed to be in another.
  struct Overlap {
    wire::LogEntry entry;
    Finding finding;
    std::array<std::string, 2> names;
    std::uint64_t thread = 0;
    std::shared_ptr<Engagement> rival;
  };
  struct Thread : Pooled {
    Thread(const Party::Protocols& initiators, const Party::Protocols& participants)
        : past{initiators.front()}, parties{{{Role::initiator, initiators}, {Role::participant, participants}}} {}

    [[nodiscard]] Role role_of(std::string_view agent) const {
      return agent == names[0] ? Role::initiator : Role::participant;
    }
    Party& party(Role role) { return parties.at(static_cast<std::size_t>(role)); }
    [[nodiscard]] bool has_ended() const {
      return parties[0].standing().state->ended && parties[1].standing().state->ended;
    }
    /// For either party, by then.
    bool is_over(Bindings& bindings, std::int64_t now) {
      for (Party& each : parties) each.age(bindings, now);
      return parties[0].standing().state->ended || parties[1].standing().state->ended;
    }

    Past past;
    std::array<Party, 2> parties;
    std::array<std::string, 2> names;
    std::string conversation;
    std::uint64_t number = 0;
    /// The key of its first `:reply-with`, or 0.
    std::uint64_t label = 0;
    /// The key of the thread that had its id before, or 0.
    std::uint64_t earlier = 0;
    /// The key of the `:reply-with` of a cancel that is unanswered, or 0.
    std::uint64_t cancel = 0;
    /// The key of the last violation's `:reply-with`, or 0, and whose it was.
    std::uint64_t offence = 0;
    std::optional<Role> offender;
    std::shared_ptr<Engagement> engagement;
    /// The node that last checked it for an overlap. None once one has been found.
    std::optional<std::uint32_t> checked_at;
    bool is_foreign = false;
    bool has_id = false;
    bool has_stand_ins = false;
    bool wants_reply = true;
    bool is_retiring = false;
  };
  /// All that is kept of an old thread: the acts that each party may yet send late, for the lesser name first.
  using Remains = std::array<std::uint32_t, 2>;

  static std::int64_t time_of(const Said& said) { return said.entry.time.value_or(no_time); }
  [[nodiscard]] std::uint64_t own_label(const Said& said) const {
    return label_key(tags_.reply_with, said.sender, said.receiver);
  }
  [[nodiscard]] std::uint64_t cited_label(const Said& said) const {
    return label_key(tags_.in_reply_to, said.receiver, said.sender);
  }
  /// KQML's `subscribe` looks like FIPA's, and JSON does not say whose it is.
  [[nodiscard]] bool is_kqml(const wire::Message& message) const {
    return message.syntax == wire::Syntax::kqml || (has_only_kqml_ && message.syntax != wire::Syntax::tropism);
  }

  // audit.cpp
  void take_event(const wire::LogEntry& entry);
  void take_message(Said& said, Beginning beginning);
  bool take_undelivered(const Said& said);
  void break_off(std::uint64_t key, Thread& thread, std::optional<Role> knower);
  [[nodiscard]] Utterance utterance(const Said& said) const;
  [[nodiscard]] bool answers_cancel(const Said& said, const Thread& thread) const;
  Role role_in(Thread& thread, const Said& said);
  bool may_say(const Said& said, Thread& thread);
  bool can_open(const Said& said);
  void open(Said& said, Term protocol);
  Term protocol_for(const Said& said);
  Party::Protocols versions(std::string_view agent, Term protocol, Utterance& opening);
  void refuse_opening(const Said& said, Term protocol);
  [[nodiscard]] bool names_unknown_protocol(const Said& said) const;
  bool lacks_beginning(const Said& said);
  void leave_unjudged(const Said& said);
  void go_on(Said& said, Thread& thread);
  bool is_after_the_end(const Said& said);
  static Finding finding(EventKind kind, const Said& said, std::string reason);
  static Finding misfit(EventKind kind, const Said& said, const Protocol& protocol, Standing standing, Role role);
  void report(const Said& said, const Finding& found);

  // audit_threads.cpp
  Thread* thread_at(std::uint64_t key);
  std::uint64_t key_of_thread(const Said& said);
  std::optional<std::uint64_t> key_of_cited(const Said& said);
  std::uint64_t key_without_names(const Said& said);
  void follow_stand_in(Said& said);
  bool was_told_to_another(const Said& said, const Thread& thread);
  bool begins_anew(Said& said);
  [[nodiscard]] bool is_complaint(const Said& said, const Past& past) const;
  void open_anew(Said& said);
  void note_labels(const Said& said, Thread& thread);
  void retire(std::uint64_t key, Thread& thread);
  void bury(std::uint64_t key);

  // audit_exclusive.cpp
  bool is_ongoing(Engagement& engagement, std::int64_t now);
  void engage(const Said& said, Thread& thread);
  /// Those with this rival, or all that are left if it is null.
  void charge_overlaps(const Engagement* rival);
  void excuse_overlaps(std::uint64_t key, const Thread& broken);

  Rulebook& rules_;
  Bindings bindings_;
  wire::TimeFormat times_;
  Term no_protocol_;
  Term usual_protocol_;
  bool has_only_kqml_;
  FieldCheck fields_;
  Identities identities_;
  Copies copies_;
  /// Of the message in hand.
  Tags tags_;
  std::int64_t deadline_ = no_time;
  std::int64_t latest_ = no_time;
  /// It is a transcript whose first messages are missing.
  bool is_tail_ = false;
  boost::unordered_flat_map<std::uint64_t, std::unique_ptr<Thread>> threads_;
  /// Ended threads stay whole for a while, for the messages that crossed their ends.
  std::deque<std::uint64_t> retiring_;
  Recent<Remains> ended_;
  Recent<Past> pasts_;
  /// From the key of an id that has been used again to that of its latest thread.
  Recent<std::uint64_t> renewals_;
  /// From labels to threads. A thread's first label is kept for as long as the thread is.
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> first_labels_;
  Recent<std::uint64_t> labels_;
  /// From each label that an agent has used, with anyone, to its thread; or to 0 if it had several.
  Recent<std::uint64_t> authored_;
  /// To the thread, from its id or label with a stand-in and the agent that answers it.
  Recent<std::uint64_t> stand_ins_;
  Recent<std::uint32_t> tellings_;
  /// The threads whose beginnings the log lacks.
  Recent<bool> headless_;
  /// By thread and kind, the findings that a transcript may go on to record itself.
  Recent<std::uint32_t> foreseen_;
  /// By agent and node.
  boost::unordered_flat_map<std::uint64_t, std::vector<std::shared_ptr<Engagement>>> engagements_;
  std::vector<Overlap> overlaps_;
};

}  // namespace tropism::audit
