// A past moment of a stored run, brought back to life.
#pragma once

#include <functional>

#include "host/rerun.hpp"

namespace tropism {

/// Throws InputError unless the run has this message, and the minds that go with it.
void require_message(const Archive& archive, std::uint64_t seq);

/// Throws InputError, with a suggestion, if there is no such agent.
const Agent& find_agent(WorldView world, const std::string& label);

/// What is in its mailbox, then what was sent to it earlier in this round.
std::vector<const Mail*> unread_mail(WorldView world, const Agent& agent);

/// A moment as people name it. Message 0 and round 0 are the initial state.
struct When {
  enum class Kind : std::uint8_t { end, message, round, time };

  Kind kind = Kind::end;
  std::uint64_t value = 0;
};

/// Runs up to the end of the cycle that sent a message, of a round, of the last round that is no later than a time, or
/// of what is stored, and calls `visit` there.
class Moment : public Observer {
 public:
  /// Throws InputError if the run has no such moment.
  Moment(Archive& archive, When when);
  Moment(const Moment&) = delete;
  Moment& operator=(const Moment&) = delete;
  virtual ~Moment() = default;

  /// `from_start` passes over the snapshots, for one who must see all that led here.
  void reach(const std::function<void(System&)>& visit, std::unique_ptr<Program> program = nullptr,
             bool from_start = false);

 protected:
  /// Before the initial state is run, or the rounds after a snapshot.
  virtual void began(WorldView /*world*/) {}

  /// Null outside `reach`, during the initial state, and once the moment has passed.
  System* system = nullptr;

 private:
  void cycle_ended(Agent& agent) final;
  [[nodiscard]] Progress nearest_start() const;

  Archive& archive_;
  std::optional<std::uint64_t> seq_;
  std::uint64_t last_round_ = UINT64_MAX;
  const Rerun* rerun_ = nullptr;
  const std::function<void(System&)>* visit_ = nullptr;
};

}  // namespace tropism
