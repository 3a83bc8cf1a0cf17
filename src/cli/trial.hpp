// One run of `test` or `sweep`. Each has a process of its own, which a time limit can end even in the middle of a
// round.
#pragma once

#include <functional>
#include <memory>

#include "cli/child.hpp"
#include "cli/common_options.hpp"
#include "engine/runtime/system.hpp"

namespace tropism::cli {

/// What each run is allowed.
struct TrialOptions {
  TrialOptions(Parser& parser, std::uint64_t its_usual_seconds);

  std::uint64_t usual_seconds;
  Duration& until;
  Number& max_memory;
  Number& max_rounds;
  Number& timeout;
};

struct TrialReport {
  /// Also the child's exit status. No value is 1, which a crash under a sanitizer gives.
  enum class Verdict : std::uint8_t { passed = 0, failed = 10, skipped = 11, no_system = 12 };

  Verdict verdict = Verdict::failed;
  std::string headline;
  std::string details{};
};

/// Runs a program, and stores nothing. If it has no fault, `conclude` may look at the system and amend the report.
TrialReport try_program(std::unique_ptr<Program> program, const TrialOptions& options,
                        const std::function<void(System&, bool has_ended, TrialReport&)>& conclude);

/// For a `Worker`: it makes the report in the time allowed, and hands it to `report_of`.
std::function<int()> as_trial(std::function<TrialReport()> work, const TrialOptions& options);
TrialReport report_of(const ChildResult& child, const TrialOptions& options);

/// The details, as they stand below a headline.
std::string indented_details(const TrialReport& report);

}  // namespace tropism::cli
