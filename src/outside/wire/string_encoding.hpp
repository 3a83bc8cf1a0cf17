// One message as text: FIPA's string encoding of 2002 or 1997, or KQML.
#pragma once

#include "outside/wire/tokens.hpp"

namespace tropism::wire {

constexpr int max_resolver_depth = 20;

/// The field that a parameter's name stands for, in any case and with or without hyphens; or null.
const TextField* text_field(std::string_view name);
/// Of all that was said, but not to whom.
std::uint64_t digest_of(const Message& message);
/// Undoes what was done to suit JADE. Throws Malformed.
void restore_from_jade(Message& message);

struct ReadMessage {
  Message message;
  /// How much of the text it took.
  std::size_t length = 0;
  /// It has something that KQML has not.
  bool is_surely_fipa = false;
};

/// Reads the message that the text begins with. With Syntax::unknown, the message itself must show which it is in.
/// `is_all` says that no more text can follow. Throws Malformed.
ReadMessage read_message(std::string_view text, Syntax syntax, bool is_all = true);

/// In the form of 2002, on one line unless a string holds more. What JADE would refuse moves into `:X-` parameters,
/// from which `read_message` restores it.
void append_fipa(std::string& out, const Message& message);
void append_agent_id(std::string& out, const AgentId& agent);
/// A line for each receiver. KQML has no place for addresses.
void append_kqml(std::string& out, const Message& message);

}  // namespace tropism::wire
