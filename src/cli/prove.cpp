#include <fmt/format.h>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "record/json_lines.hpp"
#include "tools/prove/proof.hpp"

namespace tropism::cli {
namespace {

/// For each question that is put to the solver.
constexpr std::uint64_t usual_proof_seconds = 10;

struct ProveOptions {
  Parser& parser;
  std::string& file = source_option(parser);
  Texts& settings = settings_option(parser);
  bool& shows_conditions = parser.flag("--show", "Print each condition too");
  Number& timeout = parser.number(
      "--timeout",
      fmt::format("Leave a condition unknown after so long; by default {}, and 0 is no limit", usual_proof_seconds),
      {"SECONDS"});
  Format& format = format_option(parser);
  bool& quiet = parser.flag("-q,--quiet", "List only what is not proved");
};

using prove::Condition;
using prove::Judgement;

void append_text(std::string& out, const std::string& place, const Condition& condition, const Judgement& judgement,
                 bool shows) {
  out += fmt::format("{:<9}{:<14}{}: {}\n", name_of(judgement.verdict), name_of(condition.test), safe(place),
                     safe(condition.occasion));
  const auto detail = [&](std::string_view label, std::string_view text) {
    out += fmt::format("    {:<9}{}\n", label, safe(text));
  };
  if (shows) {
    detail("given", to_string(condition.given));
    detail("prove", to_string(condition.goal));
  }
  if (judgement.verdict == prove::Verdict::proved) return;
  detail(judgement.verdict == prove::Verdict::refuted ? "fails" : "open", judgement.failing);
  if (!judgement.counterexample.empty()) detail("where", fmt::format("{}", fmt::join(judgement.counterexample, ", ")));
}

void append_json(std::string& out, const std::string& place, const Condition& condition, const Judgement& judgement,
                 bool shows) {
  JsonObject object(out);
  object.text("event", "condition").text("verdict", name_of(judgement.verdict)).text("test", name_of(condition.test));
  object.text("place", place).text("occasion", condition.occasion);
  if (shows) object.text("given", to_string(condition.given)).text("goal", to_string(condition.goal));
  if (judgement.verdict != prove::Verdict::proved) object.text("failing", judgement.failing);
  if (judgement.verdict == prove::Verdict::refuted) object.texts("counterexample", judgement.counterexample);
  object.end();
}

Exit prove(const ProveOptions& options) {
  constexpr std::uint64_t a_month = 30ULL * 24 * 60 * 60;
  const std::unique_ptr<Program> program = load_program(options.file, options.settings);
  if (program->classes.classes.empty())
    throw InputError("there is no class, so there is no outline to prove; `tropism verify` checks any system");
  const std::uint64_t seconds = options.timeout.value_or(usual_proof_seconds);
  const auto [conditions, judgements] =
      prove::proof_of(*program, std::chrono::seconds(seconds == 0 ? a_month : std::min(seconds, a_month)));

  std::map<prove::Verdict, std::uint64_t> counts;
  for (std::size_t index = 0; index < judgements.size(); ++index) {
    const Condition& condition = conditions.all[index];
    const Judgement& judgement = judgements[index];
    ++counts[judgement.verdict];
    if (options.quiet && judgement.verdict == prove::Verdict::proved) continue;
    std::string text;
    (options.format == Format::jsonl ? append_json : append_text)(text, program->sources.place(condition.span),
                                                                  condition, judgement, options.shows_conditions);
    if (!write_results(text)) throw ReaderGone{};
  }

  const prove::Verdict worst = counts.empty() ? prove::Verdict::proved : counts.rbegin()->first;
  std::string text;
  if (options.format == Format::jsonl) {
    JsonObject object(text);
    object.text("event", "verdict").text("verdict", name_of(worst));
    for (const prove::Verdict each : {prove::Verdict::proved, prove::Verdict::refuted, prove::Verdict::unknown})
      object.number(name_of(each), counts[each]);
    object.end();
  } else if (conditions.all.empty()) {
    text = "Nothing to prove: no assertion says more than `true`, or none can be reached.\n";
  } else if (worst == prove::Verdict::proved) {
    text = fmt::format("Proved: {}.\n", counted(conditions.all.size(), "condition"));
  } else {
    text = fmt::format("Not proved: of {}, {} refuted and {} unknown.\n", counted(conditions.all.size(), "condition"),
                       counts[prove::Verdict::refuted], counts[prove::Verdict::unknown]);
  }
  write_results(text);
  return std::array{all_well, inconclusive, found_fault}.at(static_cast<std::size_t>(worst));
}

}  // namespace

const Command prove_command{"prove", "Prove the assertions in agent classes",
                            "  tropism prove belief_exchange.mas\n"
                            "  tropism prove belief_exchange.mas --show",
                            with_options<ProveOptions, prove>};

}  // namespace tropism::cli
