// Notes, while a stretch of a run is run again, which rule put each thing into each mind, and what set that rule off.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "engine/runtime/system.hpp"

namespace tropism {

/// An agent's index, and a reading of its clock: the age of a belief or a desire, or the id of an intention.
using Stamp = std::pair<std::uint32_t, std::uint64_t>;

struct Date {
  std::uint64_t round = 0;
  std::int64_t time = 0;
};

/// As `round 3, at 5s`.
std::string date_text(Date date);

/// Each member is 0 or empty unless it played a part.
struct DirectCause {
  /// Here and below, a seq is a MessageId.
  std::uint64_t seq = 0;
  /// Readings of the same agent's clock.
  std::uint64_t done_message = 0;
  std::uint64_t action = 0;
  std::uint64_t desire = 0;
  std::uint64_t belief = 0;
  /// A thread, of which the agent had sent and read so many messages.
  std::string conversation;
  std::string peer;
  std::uint32_t sent = 0;
  std::uint32_t read = 0;
  /// The intention that created the agent.
  std::optional<Stamp> spawn;
  /// What a percept rests on in the environment, or the action that an inhabitant has asked of it.
  std::optional<Stamp> source;
  std::string occasion;
};

struct Entry {
  Space space;
  std::string term;
  /// Null for a plain fact, and for the DONE of an action. It lives as long as the stretch's program.
  const Rule* rule;
  std::string bindings;
  DirectCause cause;
  std::vector<std::string> desires;
  Date date;
};

/// What it notes of a cycle depends on no earlier cycle, so an answer is the same wherever the snapshots fall.
class Chronicle : public Observer {
 public:
  Chronicle() = default;
  Chronicle(const Chronicle&) = delete;
  Chronicle& operator=(const Chronicle&) = delete;
  virtual ~Chronicle() = default;

  std::optional<WorldView> world;
  boost::unordered_flat_map<Stamp, Entry*> entries;
  /// Each message's intention.
  boost::unordered_flat_map<std::uint64_t, Stamp> intentions;
  /// For each opening that had to wait, the conversation that was ahead of it.
  boost::unordered_flat_map<std::uint64_t, std::string> holds;
  /// The seq of each message that a `DONE(Agent, Act)` could match, by the clock just before it was sent or read.
  std::map<Stamp, std::uint64_t> messages;

  void changed(const Mind& mind, Space space, Term term, bool added) override;
  void spawning_for(const Agent& asker) override { asker_ = &asker; }
  void created(const Agent& agent) override;
  void cycle_began(const Agent& agent) override;
  void cycle_ended(Agent& agent) override;
  void reading(const Agent& agent, const Mail& mail) override;
  void firing(Agent& agent, const Instance& instance) override;
  void executing(const Agent& agent, const Intention& intention) override;
  void told(const Agent& agent, const Intention* action) override;
  void asked(const Agent& environment, const Agent& actor, const Intention* action) override;
  void said(const Agent& party, const Intention& intention) override;
  void sent(const Agent& agent, const Intention& intention, const Mail& message) override;
  void concluded(const Agent& agent, const Intention& intention, bool succeeded) override;
  void running(const Agent& agent, const Rule& rule, const Term* frame, const Intention* action) override;

 protected:
  /// The `spawn` that it has asked of another node, as the answer comes. Otherwise null.
  static const Intention* awaited_spawn(const Agent& agent);

 private:
  void note_message(const Agent& agent, std::uint64_t seq);
  void note_desires(const Agent& agent, const Intention& intention);
  void note_percept(const Agent& inhabitant, Term percept);
  void trace_percept(const Agent& inhabitant, Term percept, DirectCause& cause);
  [[nodiscard]] Date today() const;

  std::deque<Entry> store_;
  /// For each environment, the round in which it last removed a belief, and the reading of its clock behind that.
  std::map<std::uint32_t, std::pair<std::uint64_t, std::uint64_t>> removals_;
  const Rule* rule_ = nullptr;
  /// The agent of another node whose `spawn` is being carried out.
  const Agent* asker_ = nullptr;
  const Term* frame_ = nullptr;
  DirectCause cause_;
  DirectCause on_message_;
  DirectCause on_action_;
  DirectCause on_firing_;
  DirectCause on_creation_;
  std::optional<Stamp> executing_;
  std::uint64_t cycle_began_ = 0;
  /// The seqs of an act to several receivers, whose tropisms run only once all are sent.
  std::map<std::uint64_t, std::uint64_t> seq_by_receiver_;
};

}  // namespace tropism
