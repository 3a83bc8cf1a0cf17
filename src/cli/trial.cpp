#include "cli/trial.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "host/run.hpp"
#include "tools/report/summary.hpp"

namespace tropism::cli {
namespace {

constexpr std::uint64_t usual_trial_rounds = 1'000'000;

/// Writes faults as they come, so that they outlive a process that is killed.
class FaultPrinter final : public Console {
 public:
  explicit FaultPrinter(Layout layout) : style_{Format::text, layout, false} { wants_messages = false; }

  void show(const Event& event) override {
    if (!is_fault(event.kind) || ++faults_ > most + 1) return;
    std::string line;
    append_text_line(line, event, style_);
    write_results(faults_ > most ? "and more; `tropism run` shows them all\n" : line);
  }
  bool release(const Output& /*output*/) override { return true; }

 private:
  static constexpr std::uint64_t most = 20;
  Style style_;
  std::uint64_t faults_ = 0;
};

unsigned seconds_of(const TrialOptions& options) {
  return static_cast<unsigned>(std::min<std::uint64_t>(options.timeout.value_or(options.usual_seconds), INT32_MAX));
}

TrialReport failed_trial(std::string headline, std::string details = {}) {
  return {TrialReport::Verdict::failed, std::move(headline), std::move(details)};
}

}  // namespace

TrialOptions::TrialOptions(Parser& parser, std::uint64_t its_usual_seconds)
    : usual_seconds(its_usual_seconds),
      until(duration_option(parser, "--until", "Stop each run at this time on its clock")),
      max_memory(max_memory_option(parser)),
      max_rounds(parser.number("--max-rounds",
                               fmt::format("Fail a run that needs more rounds; by default {}", usual_trial_rounds))),
      timeout(parser.number(
          "--timeout", fmt::format("Fail a run that needs more time; by default {}, and 0 is no limit", usual_seconds),
          {"SECONDS"})) {}

TrialReport try_program(std::unique_ptr<Program> program, const TrialOptions& options,
                        const std::function<void(System&, bool has_ended, TrialReport&)>& conclude) {
  const std::size_t expects = program->expectations.size();
  const Layout layout = layout_of(*program);
  FaultPrinter printer(layout);
  Run run(std::move(program), std::nullopt, layout, printer);
  const std::uint64_t rounds = options.max_rounds.value_or(usual_trial_rounds);
  const Stop stop =
      run.drive({.max_rounds = rounds, .until = options.until, .allowance = {.memory = options.max_memory}});
  if (!run.overgrowth().empty()) return failed_trial("needs too much memory", safe_lines(run.overgrowth()));
  const bool has_ended = stop == Stop::finished;
  if (!has_ended && stop != Stop::out_of_time)
    return failed_trial(fmt::format("did not end in {}; --max-rounds allows more", counted(rounds, "round")));

  const Tally& tally = run.system().world().recorder.tally;
  std::string headline = counted(expects, "expect");
  if (!has_ended) {
    headline = fmt::format("stopped at {}{}", duration_text(options.until->count()),
                           expects == 0 ? "" : fmt::format(" with {} untested", headline));
  }
  headline += ", " + tally_text(tally);
  if (const std::uint64_t lapses = run.system().world().lapses.count(); lapses > 0)
    headline += ", " + counted(lapses, "unhandled failure");
  if (tally.has_faults()) return failed_trial(headline, has_ended ? summary(run, stop) : "");
  TrialReport report{TrialReport::Verdict::passed, headline, ""};
  conclude(run.system(), has_ended, report);
  return report;
}

/// The last line of the output is the headline.
std::function<int()> as_trial(std::function<TrialReport()> work, const TrialOptions& options) {
  return [work = std::move(work), seconds = seconds_of(options)] {
    static_cast<void>(std::signal(SIGALRM, SIG_DFL));
    alarm(seconds);
    TrialReport report;
    try {
      report = work();
    } catch (const CompileError& error) {
      report = failed_trial("does not compile", error.what());
    } catch (const std::bad_alloc&) {
      report.headline = "out of memory";
    } catch (const std::exception& error) {
      report.headline = safe(error.what());
    }
    // A parent that is slow to read is no fault of the run.
    alarm(0);
    write_results(report.details);
    write_results('\n' + report.headline);
    return static_cast<int>(report.verdict);
  };
}

TrialReport report_of(const ChildResult& child, const TrialOptions& options) {
  if (child.signal == SIGALRM) {
    return failed_trial(fmt::format("did not end in {}; --timeout allows more", counted(seconds_of(options), "second")),
                        child.output);
  }
  if (child.signal != 0) return failed_trial(fmt::format("killed by signal {}", child.signal), child.output);
  using enum TrialReport::Verdict;
  for (const TrialReport::Verdict verdict : {passed, failed, skipped, no_system}) {
    const std::size_t last = child.output.rfind('\n');
    if (child.status == static_cast<int>(verdict))
      return {verdict, child.output.substr(last + 1), child.output.substr(0, last)};
  }
  return failed_trial(fmt::format("crashed with status {}", child.status), child.output);
}

std::string indented_details(const TrialReport& report) {
  std::string text;
  for (std::string_view rest = report.details; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    if (!line.empty()) text += fmt::format("      {}\n", line);
  }
  return text;
}

}  // namespace tropism::cli
