// A stored run beside a fresh one: of its own program, or of a changed one.
#pragma once

#include <string>
#include <vector>

#include "host/rerun.hpp"
#include "tools/history/selection.hpp"

namespace tropism {

class Watchdog;

/// The first event at which two runs part. A side that has none had ended.
struct Difference {
  std::uint64_t position = 0;
  std::optional<KeptEvent> stored;
  std::optional<KeptEvent> rerun;
};

struct ConversationCount {
  std::uint64_t count = 0;
  std::vector<std::string> first_few;
};

struct Comparison {
  std::optional<Difference> difference;
  /// How many events agreed before it, or in all.
  std::uint64_t agreed = 0;
  /// The rule behind each side of the difference, as `tropism serve (shop.mas:4:3)`. May be empty.
  std::string stored_rule;
  std::string rerun_rule;

  // The rest is filled in for a changed program.
  /// Its first few rules whose text the stored program lacks.
  std::vector<std::string> edited_rules;
  Tally stored;
  Tally rerun;
  ConversationCount same;
  ConversationCount changed;
  ConversationCount gone;
  ConversationCount added;
  /// The changed program was still going after this many rounds, and was stopped. 0 if it was not.
  std::uint64_t cut_off_at = 0;
};

/// Runs the stored program again. If all is selected, it also checks every stored part against its checksum.
/// Like `what_if`, it throws InputError if a selection matches nothing, which would otherwise pass.
Comparison compare_with_itself(Archive& archive, const Selection& selection, Watchdog& watchdog);

Comparison what_if(Archive& archive, std::unique_ptr<Program> changed, const Selection& selection, Watchdog& watchdog);

}  // namespace tropism
