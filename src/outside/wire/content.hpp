// A message's content as a term, and back. Whatever `set_content` writes, `content_of` reads as the same term.
#pragma once

#include "language/term/terms.hpp"
#include "outside/wire/message.hpp"

namespace tropism::wire {

/// The `:language` of content in our own syntax.
constexpr std::string_view own_language = "tropism";

/// Content that does not parse, or is in a language that we do not know, is a string. Missing content is `""`.
Term content_of(Terms& terms, const Message& message);

/// The message must have its syntax, performative and parties. Its language, if any, is kept if the term can be said in
/// it. `state` is the one that the message leads to.
void set_content(Terms& terms, Message& message, Term content, std::string_view state = {});
/// The same for a printed term. One that cannot be read goes as it is, in our own language.
void set_content(Terms& terms, Message& message, std::string printed, std::string_view state = {});

/// What a reply stands for while a cancel is unanswered, in the forms that the ACL `fipa` tells from a final reply.
/// Unless its `:in-reply-to` cites the cancel, only the content can tell.
Term answer_to_cancel(Terms& terms, std::string_view performative, Term content, bool cites_it = true);

}  // namespace tropism::wire
