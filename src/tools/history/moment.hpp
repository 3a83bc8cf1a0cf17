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

/// Runs up to the end of the cycle in which message `seq` was sent, and calls `visit` there.
/// Seq 0 is the initial state, and no seq is the end of what is stored.
class Moment : public Observer {
 public:
  Moment(Archive& archive, std::optional<std::uint64_t> seq);
  Moment(const Moment&) = delete;
  Moment& operator=(const Moment&) = delete;
  virtual ~Moment() = default;

  /// `from_start` passes over the snapshots, for one who must see all that led here.
  void reach(const std::function<void(System&)>& visit, std::unique_ptr<Program> program = nullptr,
             bool from_start = false);

 protected:
  /// Null outside `reach`, and once the moment has passed.
  System* system = nullptr;

 private:
  void cycle_ended(Agent& agent) final;

  Archive& archive_;
  std::optional<std::uint64_t> seq_;
  const Rerun* rerun_ = nullptr;
  const std::function<void(System&)>* visit_ = nullptr;
};

}  // namespace tropism
