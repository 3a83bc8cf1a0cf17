// The commitment stores of a log.
#pragma once

#include "engine/logic/commitments.hpp"
#include "tools/audit/auditor.hpp"

namespace tropism::audit {

class Bookkeeper {
 public:
  /// It listens to the auditor from now on. The parties of the moves are atoms that spell their names.
  Bookkeeper(Rulebook& rules, Auditor& auditor);
  Bookkeeper(const Bookkeeper&) = delete;
  Bookkeeper& operator=(const Bookkeeper&) = delete;
  ~Bookkeeper() = default;

  /// After each move whose act an ACL has, and with null after each break.
  std::function<void(const DialogueMove*)> on_change;
  Bindings bindings;
  Commitments commitments;

 private:
  void play(const Said& said);

  Rulebook& rules_;
};

/// Between entries. `books` may be null.
void sweep_if_due(Rulebook& rules, Auditor& auditor, const Bookkeeper* books);

}  // namespace tropism::audit
