// What was left out in reading or judging a log. Each is empty if nothing was.
#pragma once

#include "verify/audit.hpp"
#include "wire/log_reader.hpp"

namespace tropism {

std::string passed_over_note(const wire::LogReader& reader);
std::string unjudged_note(const wire::LogReader& reader, const audit::Auditor& auditor);

}  // namespace tropism
