// A move of an outside party.
#pragma once

#include <optional>
#include <string>

#include "engine/runtime/agent.hpp"
#include "record/input.hpp"

namespace tropism::verify {

/// It is text, so that it can be said again in another program's run.
struct Saying {
  std::uint32_t id = 0;
  input::Say input;
  /// Its place among the party's live conversations, whose names differ from run to run. None for an opening.
  std::optional<std::size_t> conversation;
  std::uint32_t receiver = 0;

  [[nodiscard]] input::Say input_for(const Agent& party) const {
    input::Say named = input;
    if (conversation) named.conversation = conversation_label(*party.live_conversations().at(*conversation));
    return named;
  }
};

}  // namespace tropism::verify
