// A state of the whole system is a few words, and so is each way out of it.
#pragma once

#include <optional>

#include "tools/verify/interner.hpp"

namespace tropism::verify {

/// Who moves: an agent with the sender whose mail it reads, or else something that is no agent.
struct Actor {
  static constexpr std::uint16_t nobody = 0xFFFF;
  // In place of a sender.
  /// An outside party speaks. With no agent, they all fall silent for good.
  static constexpr std::uint16_t outside = 0xFFFE;
  /// With no agent, the commitment stores take note of what has been sent.
  static constexpr std::uint16_t ledger = 0xFFFD;
  /// Only as a duty: the agent's oldest timer must run out or be stopped.
  static constexpr std::uint16_t timer = 0xFFFC;

  std::uint16_t agent = nobody;
  std::uint16_t sender = nobody;

  [[nodiscard]] bool is_time() const { return *this == Actor{}; }
  auto operator<=>(const Actor&) const = default;
};

/// Tells the ways out of one state apart.
struct Way {
  Actor actor;
  /// In the sandbox. For time, it is the set of timers that run out.
  Id step = none;

  bool operator==(const Way&) const = default;
};

struct Path {
  /// Which initial state it is from.
  Id start = 0;
  std::vector<Way> ways{};
  /// From this way on, it repeats for ever.
  std::optional<std::size_t> loop{};
};

class StateView {
 public:
  /// After these come each agent's own state and its inbox.
  enum Field : std::uint8_t { scene_at, queue_at, midst_at, zone_at, unpublished_at, fields };
  /// In place of a moment, when the outside parties have fallen silent.
  static constexpr Id silence = none - 1;

  explicit StateView(Words words) : words_(words) {}

  [[nodiscard]] Id scene() const { return words_[scene_at]; }
  /// Of exclusive conversations.
  [[nodiscard]] Id queue() const { return words_[queue_at]; }
  /// Some agent is in the middle of a step. The other words are then still as they were before it.
  [[nodiscard]] bool is_mid_step() const { return words_[midst_at] < silence; }
  /// The commitment stores have taken note of all that has been sent.
  [[nodiscard]] bool is_published() const { return words_[unpublished_at] == 0; }
  [[nodiscard]] Id agents() const { return static_cast<Id>((words_.size() - fields) / 2); }
  [[nodiscard]] Id local(Id agent) const { return words_[local_at(agent)]; }
  [[nodiscard]] Id inbox(Id agent) const { return words_[inbox_at(agent)]; }
  [[nodiscard]] Words words() const { return words_; }
  Id operator[](Field field) const { return words_[field]; }

  static std::size_t local_at(Id agent) { return fields + (2 * std::size_t{agent}); }
  static std::size_t inbox_at(Id agent) { return local_at(agent) + 1; }

 private:
  Words words_;
};

}  // namespace tropism::verify
