// The JSON that outside parties send, and its receipts, over a pipe or over HTTP.
#pragma once

#include <string>

#include "record/input.hpp"

namespace tropism {

/// Of one message from outside, in any encoding.
constexpr std::size_t max_message_bytes = std::size_t{1} << 20U;

/// What cannot be read becomes the input's `fault`. Its `agent` is the "sender", if the message has one.
input::Say read_message(std::string_view json);
/// The same for a child's line, which may speak for nobody else.
input::Say read_message_of(const std::string& party, std::string_view json);
/// As format 3 stored this id, which rounded a number that is no 64-bit integer. Empty if it is the same.
std::string rounded_id(std::string_view id);

/// One object, with no line end.
std::string receipt_json(const Receipt& receipt, std::string_view id);

}  // namespace tropism
