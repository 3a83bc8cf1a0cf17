// What the content of a FIPA message means in its conversation, beyond what the message alone says.
#pragma once

#include "outside/fipa/letters.hpp"
#include "outside/fipa/names.hpp"

namespace tropism {

/// The term, printed, that a party's message stands for. `conversation` is empty if the message opens one.
std::string content_heard(Exchange& exchange, const FipaNames& names, std::uint32_t party, const wire::Message& message,
                          const std::string& conversation);

/// Gives the message the content of the letter. An agent that it names by a bare identifier, or in its `:reply-to`,
/// gets its full name and its address.
void say_content(Exchange& exchange, const FipaNames& names, std::uint32_t party, wire::Message& message,
                 const Letter& letter);

/// Whether the party's message cites a cancel of ours.
bool cites_cancel(Exchange& exchange, const FipaNames& names, std::uint32_t party, const wire::Message& message);

/// Whether one of our messages confirms a cancel or turns it down, and is not a final reply that comes after it.
bool answers_cancel(const Letter& letter);

}  // namespace tropism
