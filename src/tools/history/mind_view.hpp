// An agent's mind at one moment, and the answers to a question put to it.
#pragma once

#include <string>

#include "engine/runtime/system.hpp"
#include "tools/report/transcript.hpp"

namespace tropism {

/// `moment` is as `after message 5`. Text has many `DONE`s and the frames of a recursion folded, unless `in_full`.
std::string mind_view(WorldView world, const Agent& agent, std::string_view moment, Format format, bool in_full);

/// A line for each distinct solution; as text, `yes` for one with no variables, and `no` for none.
std::string answers(System& system, const Agent& agent, const Rule& query, Format format);
/// The same for several agents, each line with its agent's name.
std::string answers(System& system, const std::vector<const Agent*>& family, const Rule& query, Format format);

}  // namespace tropism
