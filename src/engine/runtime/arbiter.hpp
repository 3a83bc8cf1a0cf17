// Conversations as exclusive resources (Hindriks and van Riemsdijk, Definitions 12 and 13).
//
// Each party has a line of the conversations that claim it, oldest first. A conversation is ongoing when it heads the
// lines of all its parties. That is the paper's one queue with no overtaking, at a cost that does not grow with it.
#pragma once

#include <vector>

#include "engine/runtime/agent.hpp"

namespace tropism {

struct Claim;
struct Line;

struct Seat : Hook<Seat> {
  Claim* claim = nullptr;
  Line* line = nullptr;
};

struct Line : Pooled {
  Term party;
  List<Seat, Seat> seats;
};

struct Claim : Pooled {
  /// Snapshots hold these values. An admitted one waits for its initiator to read that it is.
  enum class Stage : std::uint8_t { held, admitted, ongoing };

  Conversation* conversation = nullptr;
  Stage stage = Stage::held;
  bool was_parked = false;
  std::uint64_t serial = 0;
  /// The lines that it does not head.
  std::uint32_t waits = 0;
  std::vector<Seat> seats;
  /// Its acts that wait for it to begin.
  std::vector<Ref<Intention>> parked;
  /// The conversation that was just ahead when it was held, if it ever was.
  Agent* ahead_initiator = nullptr;
  std::uint64_t ahead_number = 0;
};

class Arbiter {
 public:
  Arbiter() = default;
  Arbiter(const Arbiter&) = delete;
  Arbiter& operator=(const Arbiter&) = delete;
  ~Arbiter();

  /// Takes the initiator's side, or any other with the same key.
  [[nodiscard]] Claim* find(const Conversation& conversation) const {
    Claim* const* found = claims_.find(conversation.key);
    return found == nullptr ? nullptr : *found;
  }
  Claim& add(Conversation& conversation);
  /// Joins the tail of each party's line. In a cluster, only one node keeps lines.
  void line_up(Claim& claim);
  /// Destroys the claim, and gives those that now head all their lines, oldest first.
  std::vector<Claim*> release(Claim& claim);
  /// Oldest first.
  [[nodiscard]] std::vector<const Claim*> claims() const;
  [[nodiscard]] bool empty() const { return claims_.empty(); }

  /// The party for which a held one waits, and the claim ahead of it there.
  static std::pair<Term, const Claim*> obstacle(const Claim& claim);

 private:
  [[nodiscard]] Line** line_of(Term party) const;

  KeyMap<Claim*> claims_;
  KeyMap<Line*> lines_;
  std::uint64_t serial_ = 0;
};

}  // namespace tropism
