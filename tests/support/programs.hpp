// The programs that the tests run, and what their comments say should happen. tests/language/README.md describes
// those comments.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace tropism::test {

struct TestProgram {
  std::filesystem::path file;
  std::string name;                 ///< its path from the top of the source tree
  Arguments options;                ///< to give to `run`
  std::vector<std::string> events;  ///< patterns, in order
  std::vector<std::string> errors;  ///< patterns for `file:line:column: message hint: …`, in order
  /// Patterns for `file:line:column: code: message steps hint: …`. A program that has the list is checked, not run.
  std::optional<std::vector<std::string>> warnings;
  std::vector<std::string> stderr_fragments;
  std::optional<int> status;  ///< only where the comments state it

  [[nodiscard]] bool compiles() const { return errors.empty() && status != 2; }

  /// Runs it from its own folder: `tropism run FILE OPTIONS MORE`. Pass `--no-db`, or `--db` and an absolute path.
  [[nodiscard]] Outcome run(const Arguments& more) const;
};

/// Every `.mas` file in or below a folder of the source tree, sorted by name.
std::vector<TestProgram> programs_in(const std::filesystem::path& folder);

/// The cases, examples and language tests that compile and are meant to run. Each ends by itself or by its options;
/// some end with status 1.
const std::vector<TestProgram>& runnable_programs();

}  // namespace tropism::test
