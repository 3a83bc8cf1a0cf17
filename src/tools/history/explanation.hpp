// What `why` and the comparing kinds of `replay` print.
#pragma once

#include "tools/history/causes.hpp"
#include "tools/history/comparison.hpp"
#include "tools/history/why_not.hpp"
#include "tools/report/transcript.hpp"

namespace tropism {

std::string chain_text(const Chain& chain, const Style& style);
std::string verdicts_text(const std::vector<Verdict>& verdicts, Format format);
/// `changed_file` is empty if the stored program was run.
std::string comparison_text(const Comparison& comparison, const std::string& changed_file, const Style& style);

}  // namespace tropism
