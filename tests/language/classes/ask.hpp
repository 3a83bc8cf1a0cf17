#pragma once

#include "support/process.hpp"

namespace tropism::test {

/// `tropism COMMAND main.mas --format jsonl OPTIONS`, on a program given as text.
inline Outcome ask_of_source(const std::string& command, std::string_view source, Arguments options = {}) {
  const TemporaryFolder folder;
  folder.write("main.mas", source);
  options.insert(options.begin(), {command, "main.mas", "--format", "jsonl"});
  return run_tropism(options, folder.path());
}

}  // namespace tropism::test
