// Puts what happens into words for the sink, and counts it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/runtime/agent.hpp"
#include "language/compile/program.hpp"
#include "record/event.hpp"

namespace tropism {

Status status_of(const Thread& thread);
/// The performatives that this side may send in one thread, or with null in any.
std::vector<std::string> allowed_acts(const Conversation& conversation, const Thread* only);

class Recorder final : public Faults {
 public:
  Recorder(const Program& program, const Clock& clock, Sink& sink) : program_(program), clock_(clock), sink_(&sink) {}

  void redirect(Sink& sink) { sink_ = &sink; }

  /// Gives the message its seq.
  void sent(Mail& message, Term state) {
    message.serial = ++tally[EventKind::sent];
    if (sink_->wants_messages) sink_->record(describe_sent(message, state));
  }
  /// `where` is the agent at which it was stopped.
  void refused(EventKind kind, Term where, std::string_view conversation, Term sender, Term receiver, Term performative,
               Term content, std::string_view reason);
  void refused(EventKind kind, const Mail& message, std::string_view reason);
  /// A timeout or a break.
  void interrupted(EventKind kind, const Agent& agent, const Conversation& conversation, const Thread& thread);
  /// A print, an unmet `expect` or a deadlock.
  void note(EventKind kind, std::string_view agent, std::string_view text);
  void rule_error(Mind& mind, const Rule& rule, const RuleError& error) override;

  void moved(const Agent& agent, Conversation& conversation, Thread& thread) {
    if (sink_->wants_sides) track(agent, conversation, thread);
  }
  /// Reports the open sides that have moved since the last call.
  void report_open_sides();

  // letters.cpp
  void enrol(Agent& party);
  /// The external agents, in order of creation.
  [[nodiscard]] const std::vector<Agent*>& parties() const { return parties_; }
  [[nodiscard]] Agent* party_named(std::string_view label) const;
  /// It has just sent or read the message.
  void notify_of_message(const Agent& party, const Mail& message, const Conversation& conversation,
                         const Thread& thread);
  /// It has broken the thread itself. The transcript has the peer's side of that, so this is only a letter.
  void notify_of_break(const Agent& party, const Conversation& conversation, const Thread& thread);

  Tally tally;
  /// The input that is being sent, and where to put what becomes of it.
  struct {
    const input::Say* input = nullptr;
    Receipt* receipt = nullptr;
  } hearing;

 private:
  struct Unreported {
    const Agent* agent;
    Ref<Conversation> conversation;
    std::uint32_t thread;
  };

  Event describe_sent(const Mail& message, Term state);
  void notify_of(const Event& event);
  void notify(const Agent& party, const Event& event, const Conversation* conversation, const Thread* thread,
              std::string in_reply_to = {});
  void emit(Event event);
  void track(const Agent& agent, Conversation& conversation, Thread& thread);
  void report(const Agent& agent, const Conversation& conversation, Thread& thread);
  static std::string_view text_of(Term term, std::string& room);
  std::string_view label_of(const Agent& initiator, std::uint64_t number);

  const Program& program_;
  const Clock& clock_;
  Sink* sink_;
  std::vector<Agent*> parties_;
  std::map<std::string_view, std::uint32_t> party_places_;
  std::vector<Unreported> unreported_;
  std::size_t tidy_at_ = 0;
  std::string conversation_;
  std::string peer_;
  std::string content_;
  std::string state_;
};

}  // namespace tropism
