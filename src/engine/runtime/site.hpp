// Where a system runs: on one machine, as a node of a cluster, or under a schedule. All that differs between them is
// behind this interface, and no other part of the runtime asks which it is.
#pragma once

#include <memory>

#include "engine/runtime/arbiter.hpp"
#include "record/input.hpp"

namespace tropism {

class Site {
 public:
  Site() = default;
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  virtual ~Site() = default;

  // It routes mail.
  /// All that is in transit.
  virtual void deliver() = 0;
  /// To an agent that lives here.
  virtual void hand(Agent& receiver, std::unique_ptr<Mail> mail) = 0;
  /// Throws InputError if it does not fit the program.
  virtual void unpack(const Parcel& parcel) = 0;

  // It places agents.
  /// Whether an agent of this name would live here.
  virtual bool is_home_of(Term name) = 0;
  /// Says where a new entry of the roster lives.
  virtual void place(Agent& agent) = 0;
  /// For a name that is not at home here. The answer comes to `Spawner::hear`.
  virtual void ask_to_spawn(const Agent& asker, Term name, Term wanted, Term plan) = 0;
  /// An agent that lives here has been spawned, has stopped, or is back.
  virtual void announce(Agent& agent) = 0;

  // It admits exclusive conversations.
  /// Enters a claim with the arbiter, and tells nobody.
  virtual Claim& enter(Conversation& conversation) = 0;
  /// Lets a new claim begin, now or by a notice. It cannot begin now if its initiator `may_lag` behind its mail.
  virtual void admit(Claim& claim, bool may_lag) = 0;
  virtual void release(Claim& claim) = 0;

  // It numbers conversations.
  /// For the one that the agent has just counted.
  virtual std::uint64_t number_for(const Agent& initiator) = 0;

  // It says who steps.
  /// Inputs say which agent steps, and nothing happens by itself.
  [[nodiscard]] virtual bool is_scheduled() const = 0;
  /// Deadlines are met only in rounds that have no inputs.
  [[nodiscard]] virtual bool ticks_apart() const = 0;
  /// Sees each input before it is taken.
  virtual void heed(const Input& input) = 0;
  /// Decides the `knows(F)` of a precondition.
  virtual bool knows(Agent& sender, Term formula) = 0;

  // Its own state.
  virtual void mark() = 0;
  /// Adds its section to a snapshot, if it has one.
  virtual void save(Packer& out) const = 0;
  /// These three are for a load, which throws SnapshotError.
  virtual void load(Unpacker& in) = 0;
  [[nodiscard]] virtual bool could_have(const Claim& claim) const = 0;
  [[nodiscard]] virtual bool could_have_numbered(const Conversation& conversation) const = 0;
};

}  // namespace tropism
