// The commands, each in a file of its own with its options.
#pragma once

#include "cli/common_options.hpp"
#include "store/archive.hpp"
#include "tools/report/transcript.hpp"

namespace tropism::cli {

extern const Command run_command, resume_command, check_command, show_command, test_command, sweep_command,
    verify_command, prove_command, conversations_command, replay_command, view_command, mind_command, why_command,
    prune_command, convert_command, audit_command;

// The hearts of `mind` and `why`, which `replay --step` offers too.
std::string mind_at(Archive& archive, const std::string& agent, std::optional<std::uint64_t> at, Format format);
void explain(Archive& archive, std::uint64_t seq, std::uint64_t depth, const Style& style);

}  // namespace tropism::cli
