#pragma once

#include <fmt/format.h>

#include "support/process.hpp"

namespace tropism::test {

inline Outcome audit(const std::string& name, std::string_view log, Arguments options) {
  const TemporaryFolder folder;
  folder.write(name, log);
  options.insert(options.begin(), {"audit", name, "--format=jsonl"});
  return run_tropism(options, folder.path());
}

/// Each finding as `kind line`, and each debt as `owed agent`. Then the cause, if there is no verdict.
inline std::string findings(const Outcome& outcome) {
  std::vector<std::string> all;
  for (const Event& event : outcome.events()) {
    const std::string kind = field(event, "event");
    if (kind != "summary") all.push_back(kind + ' ' + field(event, kind == "owed" ? "agent" : "line"));
  }
  return fmt::to_string(fmt::join(all, ", ")) + (outcome.status > 1 ? outcome.err : "");
}

}  // namespace tropism::test
