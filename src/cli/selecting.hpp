// The part of a stored run that `replay` or `view` is asked for.
#pragma once

#include <fmt/core.h>

#include <filesystem>

#include "cli/commands.hpp"
#include "outside/console/names.hpp"
#include "tools/history/selection.hpp"

namespace tropism::cli {

/// In the place of a database, a name like `buyer:1` that is no file is a conversation of the newest run.
inline bool names_a_conversation(const std::string& word) {
  return word.find(':') != std::string::npos && !std::filesystem::exists(word);
}

inline Selection selection_of(const Options& options) {
  Selection selection{options.from.value_or(0), options.to.value_or(UINT64_MAX), agent_label(options.agent),
                      conversation_name(options.conversation)};
  if (selection.from > selection.to) throw InputError("--from comes after --to");
  return selection;
}

[[noreturn]] inline void refuse_conversation(const Archive& archive, const std::string& name) {
  throw InputError(fmt::format("{} has no conversation {}{}; `tropism conversations` lists them",
                               archive.path().string(), name,
                               archive.horizon().events > 0 ? ", or it was pruned" : ""));
}

}  // namespace tropism::cli
