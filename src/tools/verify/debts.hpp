// The replies that an agent owes, or waits for. An outside party may stay silent, so it owes nothing.
#pragma once

#include "engine/runtime/world.hpp"
#include "tools/verify/inboxes.hpp"

namespace tropism::verify {

struct Debt {
  Name conversation;
  Id thread = 0;
  Role debtor = Role::participant;

  auto operator<=>(const Debt&) const = default;
};

struct OpenDebt {
  Debt debt;
  const Conversation* conversation;
  const Thread* thread;

  /// Whether it has been paid, though another like it stands now. The agent was loaded with its clock at `began`.
  [[nodiscard]] bool is_renewed(std::uint64_t began) const;
  [[nodiscard]] std::string text(const Agent& agent) const;
};

std::vector<OpenDebt> debts_of(const Agent& agent, const World& world);

}  // namespace tropism::verify
