// The JSON that outside parties send and receive, over a pipe or over HTTP.
#pragma once

#include <string>

#include "runtime/event.hpp"
#include "runtime/input.hpp"
#include "store/correspondence.hpp"

namespace tropism {

/// Of one message from outside, in any encoding.
constexpr std::size_t max_message_bytes = std::size_t{1} << 20U;

/// What cannot be read becomes the input's `fault`. Its `agent` is the "sender", if the message has one.
Input read_message(std::string_view json);

/// Each is one object, with no line end.
std::string notice_json(const Notice& notice, std::uint64_t number);
std::string receipt_json(const Receipt& receipt, std::string_view id);

/// The other end of the thread that a letter is about.
std::string peer_of(const Letter& letter);

}  // namespace tropism
