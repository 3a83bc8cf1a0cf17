// The library's plans say some things more briefly than FIPA does. On the wire they take FIPA's form, and the message
// is marked, so that a Tropism at the other end reads the very term that was sent.
#pragma once

#include "language/term/terms.hpp"
#include "outside/wire/message.hpp"

namespace tropism::wire {

/// The parameter that marks such a message.
constexpr std::string_view short_form_mark = "tropism-form";

bool is_marked_short(const Message& message);

/// FIPA's form of the content, or no term if that is the same. It may add a `:reply-to` to the message.
Term long_form(Terms& terms, Message& message, Term content, std::string_view state);
/// The reverse. A content that has no short form stays as it is.
Term short_form(Terms& terms, const Message& message, Term content);

/// `any(?x, true)`: the description that asks for nothing in particular.
Term anything(Terms& terms);
bool is_anything(Term description);

}  // namespace tropism::wire
