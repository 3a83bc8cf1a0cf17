// A party's letters, as the FIPA link reads them. They are all the memory that it has, so it loses nothing in a crash.
#pragma once

#include "outside/link/exchange.hpp"
#include "outside/wire/message.hpp"
#include "outside/wire/party_lines.hpp"

namespace tropism {

struct FipaLetter : LetterFields {
  explicit FipaLetter(const Letter& letter);

  std::uint64_t number;
  std::uint64_t seq;
  Letter::Kind kind;
  std::string conversation;
  /// If it is about a message of the party's own: that message, without its content.
  std::optional<wire::Message> heading;
};

/// What an input's envelope holds, to come back as a letter's heading.
std::string envelope_of(wire::Message heading);

/// The newest letter of the conversation that comes before `before` and passes the test.
std::optional<FipaLetter> look_back(Exchange& exchange, std::uint32_t party, std::string_view conversation,
                                    const std::function<bool(const FipaLetter&)>& test,
                                    std::uint64_t before = INT64_MAX);
/// The newest that tells where the thread stands.
std::optional<FipaLetter> last_move(Exchange& exchange, std::uint32_t party, std::string_view conversation);
std::optional<FipaLetter> letter_with_seq(Exchange& exchange, std::uint32_t party, std::uint64_t seq);

}  // namespace tropism
