// Terms as text, in the language's own syntax: what is printed reads back as the same term.
#pragma once

#include <string>

#include "language/term/term.hpp"

namespace tropism {

/// Appends a ground term. A pattern prints too, with its variables' names.
void print(std::string& out, Term term);
std::string to_string(Term term);
/// For messages: cut short if it is long.
std::string brief(Term term);
void print_integer(std::string& out, std::int64_t value);

}  // namespace tropism
