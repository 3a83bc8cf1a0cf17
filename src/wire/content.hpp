// A message's content as a term, and back. Whatever `set_content` writes, `content_of` reads as the same term.
#pragma once

#include "term/terms.hpp"
#include "wire/message.hpp"

namespace tropism::wire {

/// The `:language` of content in our own syntax.
constexpr std::string_view own_language = "tropism";

/// Content that does not parse, or is in a language that we do not know, is a string. Missing content is `""`.
Term content_of(Terms& terms, const Message& message);

/// The message must have its syntax, performative and parties. Its language, if any, is kept if the term can be said in
/// it.
void set_content(Terms& terms, Message& message, Term content);
/// The same for a printed term. One that cannot be read goes as it is, in our own language.
void set_content(Terms& terms, Message& message, std::string printed);

}  // namespace tropism::wire
