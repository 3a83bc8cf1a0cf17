// The queue of exclusive conversations, as the model checker keeps it.
#pragma once

#include "tools/verify/inboxes.hpp"

namespace tropism::verify {

class Claims {
 public:
  Claims() { queues_({}); }
  static constexpr Id empty = 0;

  /// Brings the queue into line with what the agent `wants`, as in `Local::claims`, and admits each claim that no
  /// earlier one shares a party with. Those are added to `admitted`.
  Id arbitrate(Id queue, Id agent, std::vector<std::vector<Id>> wants, std::vector<Name>& admitted);
  /// Whether any claim but those of `agent` has it, or one of the others, as a party.
  [[nodiscard]] bool has_rival(Id queue, Id agent, Words others) const;
  [[nodiscard]] std::size_t bytes() const { return claims_.bytes() + queues_.bytes(); }

 private:
  /// A claim is its initiator, its number, whether it is admitted, and its parties. A queue is of claims.
  Interner claims_;
  Interner queues_;
};

}  // namespace tropism::verify
