// A party's letters, as the FIPA link reads them. They are all the memory that it has, so it loses nothing in a crash.
#pragma once

#include "outside/link/exchange.hpp"
#include "outside/wire/message.hpp"

namespace tropism {

/// If the letter is about a message of the party's own: that message, without its content.
std::optional<wire::Message> heading_of(const Letter& letter);
/// What an input's envelope holds, to come back as a letter's heading.
std::string envelope_of(wire::Message heading);

/// The newest letter of the conversation that comes before `before` and passes the test.
std::optional<Letter> look_back(Exchange& exchange, std::uint32_t party, std::string_view conversation,
                                const std::function<bool(const Letter&)>& test, std::uint64_t before = INT64_MAX);
/// The newest that tells where the thread stands.
std::optional<Letter> last_move(Exchange& exchange, std::uint32_t party, std::string_view conversation);
std::optional<Letter> letter_with_seq(Exchange& exchange, std::uint32_t party, std::uint64_t seq);

}  // namespace tropism
