// What must hold of a term, a message or a log, whichever reader it came from.
#pragma once

#include "tools/audit/log_reader.hpp"

namespace tropism::fuzz {

void check_printing(Terms& terms, Term term);
/// As the content of this message, in the message's syntax.
void check_content(Terms& terms, wire::Message message, Term content);
/// Each entry that can be read survives being written in every form.
void check_log(std::string_view text, wire::LogForm form);

}  // namespace tropism::fuzz
