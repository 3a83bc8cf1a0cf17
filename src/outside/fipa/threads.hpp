// Which of the run's conversations a FIPA message belongs to.
#pragma once

#include "outside/fipa/letters.hpp"
#include "outside/fipa/names.hpp"

namespace tropism {

struct FipaThread {
  /// Empty if the message opens one.
  std::string conversation{};
  /// For the input. It makes a retry harmless, and that of an opening is how the conversation is found again.
  std::string id{};
  /// It is a reply, but no open thread awaits it: it follows a message with no protocol, or answers for another agent.
  /// So it opens a conversation with no protocol, whichever it names.
  bool is_stray = false;
};

/// The message has one receiver. `continues` says that it cannot be an opening.
FipaThread find_thread(Exchange& exchange, const FipaNames& names, std::uint32_t party, const wire::Message& message,
                       bool continues = false);

/// The party on whose behalf the agent answers or was written to: one that named it in a `:reply-to`.
std::optional<std::uint32_t> party_behind(Exchange& exchange, const FipaNames& names, const wire::Message& message,
                                          std::string_view agent);

/// Adds a digest of the whole message, by which an opening that is sent twice is known.
void add_digest(wire::Message& message);

}  // namespace tropism
