// The content of a proxy: whom it is for, a whole message inside it, and a condition.
//
// As a term it is `[Targets, act(Content), Condition]`. A request for anyone to do an action is that action alone.
#pragma once

#include <vector>

#include "language/term/terms.hpp"
#include "outside/wire/message.hpp"

namespace tropism::wire {

/// No term unless one of the parts is a message.
Term read_proxy(Terms& terms, const Message& proxy, const std::vector<Term>& parts);
/// The parts to write.
std::vector<Term> proxy_parts(Terms& terms, const Message& proxy, Term content);

}  // namespace tropism::wire
