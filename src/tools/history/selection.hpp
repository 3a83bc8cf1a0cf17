#pragma once

#include <cstdint>
#include <string>

#include "record/event.hpp"

namespace tropism {

/// The part of a transcript that a user asks for. An event between two messages counts with the first.
struct Selection {
  std::uint64_t from = 0;
  std::uint64_t to = UINT64_MAX;
  std::string agent;
  std::string conversation;

  [[nodiscard]] bool is_everything() const {
    return from == 0 && to == UINT64_MAX && agent.empty() && conversation.empty();
  }
  [[nodiscard]] bool has(const Event& event) const {
    return from <= event.seq && event.seq <= to && (conversation.empty() || event.conversation == conversation) &&
           (agent.empty() || event.agent == agent || event.sender == agent || event.receiver == agent);
  }
};

}  // namespace tropism
