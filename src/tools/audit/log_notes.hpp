// What was left out in reading or judging a log. Each is empty if nothing was.
#pragma once

#include "tools/audit/auditor.hpp"
#include "tools/audit/log_reader.hpp"

namespace tropism {

std::string passed_over_note(const wire::LogReader& reader);
std::string unjudged_note(const wire::LogReader& reader, const audit::Auditor& auditor);

}  // namespace tropism
