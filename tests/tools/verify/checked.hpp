// Runs `tropism verify` on a program given as text.
#pragma once

#include "support/catch.hpp"
#include "support/process.hpp"

namespace tropism::test {

struct Checked {
  Outcome outcome;
  Event verdict;

  [[nodiscard]] std::string operator[](std::string_view name) const { return field(verdict, name); }
  [[nodiscard]] std::string property(std::string_view name) const {
    return field(verdict.at("properties").as_object(), name);
  }
};

inline Checked verify_in(const TemporaryFolder& folder, std::string_view source, Arguments options = {}) {
  folder.write("main.mas", source);
  options.insert(options.begin(), {"verify", "main.mas", "--format", "jsonl"});
  Outcome outcome = run_tropism(options, folder.path());
  INFO(outcome.err);
  REQUIRE(outcome.events("verdict").size() == 1);
  return {outcome, outcome.events("verdict").front()};
}

inline Checked verify(std::string_view source, Arguments options = {}) {
  options.emplace_back("--no-db");
  return verify_in(TemporaryFolder(), source, options);
}

inline std::string replaced(std::string text, const std::string& old, const std::string& with) {
  REQUIRE(text.find(old) != std::string::npos);
  return text.replace(text.find(old), old.size(), with);
}

/// Also stores the run that refutes it, and checks that this plays again.
inline Checked refuted(std::string_view source, const Arguments& options = {}) {
  const TemporaryFolder folder;
  Checked checked = verify_in(folder, source, options);
  INFO(source << checked["reason"]);
  CHECK(checked.outcome.status == 1);
  CHECK(run_tropism({"replay", "--verify"}, folder.path()).status == 0);
  return checked;
}

}  // namespace tropism::test
