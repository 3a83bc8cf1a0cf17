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

struct SelectionOptions {
  Parser& parser;
  Number& from = parser.number("--from", "Begin at this message", {"SEQ"});
  Number& to = parser.number("--to", "End at this message", {"SEQ"});
  std::string& agent = parser.text("--agent", "Only what concerns this agent", {"NAME"});

  [[nodiscard]] Selection read(const std::string& conversation = {}) const {
    Selection selection{from.value_or(0), to.value_or(UINT64_MAX), agent_label(agent), conversation_name(conversation)};
    if (selection.from > selection.to) throw InputError("--from comes after --to");
    return selection;
  }
};

[[noreturn]] inline void refuse_conversation(const Archive& archive, const std::string& name) {
  throw InputError(fmt::format("{} has no conversation {}{}; `tropism conversations` lists them",
                               archive.path().string(), name,
                               archive.horizon().events > 0 ? ", or it was pruned" : ""));
}

}  // namespace tropism::cli
