// Shows a sweep the terms that an agent holds.
#include "engine/runtime/state_walk.hpp"

namespace tropism {
namespace {

class Marker {
 public:
  Marker(Terms& terms, std::uint64_t visit) : terms_(terms), visit_(visit) {}

  // These hold no terms, or only the program's.
  static void numbers(const auto&... /*numbers*/) {}
  static void counters(const auto&... /*numbers*/) {}
  static void flags(const auto&... /*flags*/) {}
  static void choice(auto /*value*/, auto /*last*/) {}
  static void act_kind(ActKind /*kind*/, std::uint32_t /*results*/, std::uint32_t /*ticket*/) {}
  static void opening(bool /*opens*/, bool /*answers*/, bool /*was_feasible*/) {}
  static void postscript(const Postscript& /*postscript*/, bool /*overtaken*/) {}
  static void require(bool /*is_sound*/) {}
  static void protocol(const Protocol* /*protocol*/, const Agent* /*speaker*/ = nullptr) {}
  static void timer(const std::unique_ptr<Timer>& /*timer*/) {}
  // These are marked where they live, or by the mind.
  static void agent(const Agent* /*agent*/) {}
  static void intention(const auto& /*intention*/) {}
  static void pursuit(const Ref<Pursuit>& /*pursuit*/) {}
  static void history(const Conversation& /*conversation*/, const ThinVector<Fact*>& /*messages*/) {}
  static void beliefs(const Facts& /*facts*/) {}
  static void percepts(const Facts& /*facts*/) {}
  static void desires(const Facts& /*facts*/) {}
  static void instances(const Agenda* /*agenda*/) {}

  void ground(Term term) { terms_.mark(term); }
  void atom(Term term) { terms_.mark(term); }
  void cached(Term term) { terms_.mark(term); }
  void lookout(const Lookout* lookout) {
    if (lookout != nullptr) lookout->mark(terms_);
  }
  void errands(const Errands& errands) {
    for (const auto& [ticket, action] : errands) terms_.mark(action ? action->act : Term{});
  }
  void standing(Standing standing, const Protocol& /*protocol*/) { terms_.mark(standing.term); }
  void rule(const Rule* /*rule*/, const ThinVector<Term>& frame) {
    for (const Term term : frame) terms_.mark(term);
  }
  void step(const Rule& /*rule*/, std::uint32_t /*next_effect*/, const ThinVector<PendingBinding>& pending) {
    for (const PendingBinding& binding : pending) terms_.mark(binding.value);
  }
  void list(auto& records) {
    for (auto& record : records) walk(*this, record);
  }
  void optional(auto& record) {
    if (record) walk(*this, *record);
  }

  void conversation(const Ref<Conversation>& conversation) {
    if (conversation) core(*conversation);
  }
  void reactions(const Ref<Conversation>& first, const Ref<Reaction>& outer) {
    conversation(first);
    for (const Reaction* each = outer.get(); each != nullptr; each = each->outer.get()) core(*each->conversation);
  }
  void threads(const Conversation& conversation, ThinVector<Thread>& threads) {
    for (Thread& thread : threads) walk(*this, thread, *conversation.protocol);
  }
  void live_conversations(const KeyMap<Conversation*>& conversations, Portion portion) {
    if (portion == Portion::core) return;
    // Both portions at once, while each is in the cache.
    conversations.for_each([&](Conversation* each) {
      core(*each);
      walk(*this, *each, Portion::live);
    });
  }
  void intentions(List<Intention, Intention>& running, List<Intention, Intention>& queue) {
    list(running);
    list(queue);
  }
  void mailbox(Mailbox& mailbox) {
    for (Mail* mail = mailbox.first(); mail != nullptr; mail = mail->next) walk(*this, *mail);
  }

 private:
  void core(Conversation& conversation) {
    if (std::exchange(conversation.visit, visit_) != visit_) walk(*this, conversation, Portion::core);
  }

  Terms& terms_;
  std::uint64_t visit_;
};

}  // namespace

void Agent::mark(Terms& terms, std::uint64_t visit) {
  Mind::mark(terms);
  Marker marker(terms, visit);
  walk(marker, *this);
}

}  // namespace tropism
