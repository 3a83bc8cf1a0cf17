#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "base/text.hpp"
#include "cli/sweep_output.hpp"
#include "cli/terminal.hpp"
#include "cli/trial.hpp"
#include "cli/warning.hpp"
#include "cli/workers.hpp"
#include "tools/sweep/plot.hpp"

namespace tropism::cli {
namespace {

constexpr std::uint64_t most_jobs = 512;
/// Every failed run is named on standard error, but only the first are explained there, or named on the page.
constexpr std::size_t most_explained_runs = 5;

struct SweepOptions {
  Parser& parser;
  std::string& file = source_option(parser);
  Texts& varied = parameters_option(parser, "--vary", "Try each of these values of a parameter; may be repeated",
                                    {"NAME=[A,B]|NAME=LOW..HIGH"});
  std::optional<std::string>& seeds =
      parser.optional_text("--seeds", "Try each of these seeds; by default only 0", {"LOW..HIGH|[A,B]"});
  Texts& measures = parser.texts("--measure", "Give a row for each solution, when a run is over; may be repeated",
                                 {.type = "'AGENT: CONDITION'", .is_required = true});
  Texts& settings = shuffle_option(parser, settings_option(parser));
  std::string& format = parser.text("--format", "The form of the rows; by default CSV", {.choices = {"csv", "jsonl"}});
  std::string& output =
      parser.text("-o,--output", "Plot the numbers in FILE.html, or put the rows in FILE.csv or FILE.jsonl", {"FILE"});
  Number& jobs = parser.number("-j,--jobs", "Make so many runs at once; by default one for each core");
  TrialOptions trial{parser, 0};
};

Texts settings_of(const SweepOptions& options, const sweep::Design& design, std::size_t run) {
  Texts settings = options.settings;
  std::ranges::move(design.settings_of(run), std::back_inserter(settings));
  settings.emplace_back(edition_setting);
  return settings;
}

/// A mistake that only the first run's values bring out fails only that run.
std::unique_ptr<Program> sample_program(const SweepOptions& options, const sweep::Design& design) {
  try {
    return load_program(options.file, settings_of(options, design, 0));
  } catch (const CompileError&) {
    return load_program(options.file, options.settings);
  } catch (const InputError& error) {
    const std::string_view complaint = error.what();
    for (const sweep::Factor& factor : design.parameters()) {
      if (complaint.starts_with(fmt::format("--set {}:", factor.name)))
        throw InputError(fmt::format("--vary{}", complaint.substr(complaint.find(' '))));
    }
    throw;
  }
}

ProgramText checked_text(const SweepOptions& options, const sweep::Design& design) {
  for (const sweep::Factor& factor : design.parameters()) {
    if (std::ranges::count(options.settings, factor.name, [](const std::string& each) { return setting_name(each); }) >
        0)
      throw InputError(fmt::format("--vary {0}: it is also given by --set", factor.name));
  }
  const std::unique_ptr<Program> program = sample_program(options, design);
  if (program->has_externals())
    throw InputError(
        fmt::format("{} needs outside parties, and a sweep has none; let agents stand in for them", options.file));
  if (program->families.empty())
    throw InputError(fmt::format("{} declares no agent, so there is nothing to run", options.file));
  for (const SourceFile& file : program->text.files) {
    if (std::error_code unknown; !file.shipped && std::filesystem::equivalent(file.name, options.output, unknown))
      throw InputError(fmt::format("-o {}: the program reads this file; choose another name", options.output));
  }
  show_warnings(*program);
  return program->text;
}

class Sweep {
 public:
  explicit Sweep(const SweepOptions& options)
      : options_(options),
        output_(options.output, options.format),
        design_(options.varied, options.seeds.value_or("0")),
        measures_(checked_text(options, design_), options.measures),
        table_{output_.form(), design_.columns()},
        totals_(options.measures.size()) {
    std::ranges::copy(measures_.columns(), std::back_inserter(table_.columns));
    if (output_.wants_page()) plot_.emplace(design_, measures_.all());
  }

  Exit run(std::size_t width) {
    output_.begin();
    output_.write_rows(table_.heading());
    const int signal =
        run_jobs({design_.runs(), width,
                  [this](std::size_t run) { return as_trial([&] { return attempt(run); }, options_.trial)(); },
                  [this](std::size_t run, const ChildResult& child) { take(run, report_of(child, options_.trial)); },
                  [this](std::size_t ended) { show_progress(ended); }});
    progress_.clear();
    if (signal == 0) return finish();
    write_diagnostics(fmt::format("Stopped after {} of {}{}.\n", taken_, counted(design_.runs(), "run"),
                                  plot_ ? ", with no page" : ""));
    // A script must not take these rows for all.
    static_cast<void>(std::raise(signal));
    return found_fault;
  }

 private:
  struct Totals {
    std::uint64_t agents = 0;
    std::uint64_t solutions = 0;
    std::uint64_t runs_with_none = 0;
  };

  /// In the run's own process. The details of one that passes are its findings, and it has a headline if it was
  /// stopped.
  [[nodiscard]] TrialReport attempt(std::size_t run) const {
    sweep::Measures::Instrumented compiled = measures_.compile(settings_of(options_, design_, run));
    if (compiled.program->has_externals()) return {.headline = "needs outside parties"};
    return try_program(
        std::move(compiled.program), options_.trial, [&](System& system, bool has_ended, TrialReport& report) {
          try {
            sweep::Findings findings = measures_.take(system.view(), compiled.queries, table_, design_.row_of(run));
            findings.has_lapses = system.world().lapses.count() > 0;
            report.details = findings.pack();
            if (has_ended || system.world().program.expectations.empty()) report.headline.clear();
          } catch (const RuleError& error) {
            report = {.headline = "rule error in a measure: " + safe(error.what())};
          }
        });
  }

  void take(std::size_t run, const TrialReport& report) {
    ++taken_;
    if (report.verdict != TrialReport::Verdict::passed) return name_failure(run, report);
    const sweep::Findings findings = sweep::Findings::unpack(report.details);
    if (isatty(STDOUT_FILENO) != 0) progress_.clear();
    output_.write_rows(findings.rows);
    if (plot_) plot_->add(run, findings.readings);
    if (!report.headline.empty()) ++untested_;
    if (findings.has_lapses && lapsed_++ == 0) first_lapsed_ = design_.options_of(run) + shared_options();
    for (std::size_t index = 0; index < totals_.size(); ++index) {
      const sweep::Reading& reading = findings.readings[index];
      totals_[index].agents += reading.agents;
      totals_[index].solutions += reading.solutions;
      if (reading.solutions == 0) ++totals_[index].runs_with_none;
    }
  }

  void name_failure(std::size_t run, const TrialReport& report) {
    const std::string line =
        fmt::format("FAIL  {}  ({})", safe(design_.options_of(run) + shared_options()), report.headline);
    const bool is_explained = ++failed_ <= most_explained_runs;
    if (is_explained) first_failures_.push_back(line);
    progress_.clear();
    write_diagnostics(line + '\n' + (is_explained ? indented_details(report) : ""));
  }

  void show_progress(std::size_t ended) {
    progress_.show([&] {
      return fmt::format("{} of {}{}", ended, counted(design_.runs(), "run"),
                         failed_ == 0 ? "" : fmt::format(", {} failed", failed_));
    });
  }

  [[nodiscard]] bool has_unknown_agent(const Totals& totals) const { return totals.agents == 0 && failed_ < taken_; }

  [[nodiscard]] Texts summary() const {
    std::uint64_t rows = 0;
    for (const Totals& totals : totals_) rows += totals.solutions;
    Texts lines{fmt::format("{} gave {}.", counted(taken_ - failed_, "run"), counted(rows, "row"))};
    if (failed_ > 0) lines.push_back(fmt::format("{} failed, and gave none.", counted(failed_, "run")));
    if (lapsed_ > 0) {
      lines.push_back(fmt::format("{} had a failure that nothing handled; `tropism run` names it, given {}.",
                                  counted(lapsed_, "run"), first_lapsed_));
    }
    if (untested_ > 0)
      lines.push_back(fmt::format("--until stopped {} before any expect was tested.", counted(untested_, "run")));
    for (std::size_t index = 0; index < totals_.size(); ++index) {
      const std::string& text = measures_.all()[index].text;
      if (has_unknown_agent(totals_[index]))
        lines.push_back(fmt::format("No agent matches `{}`.", text));
      else if (totals_[index].runs_with_none > 0)
        lines.push_back(
            fmt::format("`{}` had no solution in {}.", text, counted(totals_[index].runs_with_none, "run")));
    }
    return lines;
  }

  /// Those that are the same for all runs, and that `run` takes too.
  [[nodiscard]] std::string shared_options() const {
    std::string words;
    for (const std::string& each : options_.settings)
      words += each == shuffle_setting ? " --shuffle" : " --set " + shell_word(each);
    if (const Duration until = options_.trial.until) words += " --until " + duration_text(until->count());
    return words;
  }

  /// The options that decide the rows.
  [[nodiscard]] std::string command() const {
    std::string words = "tropism sweep " + shell_word(options_.file);
    for (const std::string& each : options_.varied) words += " --vary " + shell_word(each);
    if (options_.seeds) words += " --seeds " + shell_word(*options_.seeds);
    words += shared_options();
    for (const std::string& each : options_.measures) words += " --measure " + shell_word(each);
    return words;
  }

  Exit finish() {
    const Texts lines = summary();
    for (const std::string& line : lines) write_diagnostics(safe_lines(line));
    if (plot_) {
      Texts notes{command(), fmt::to_string(fmt::join(lines, " "))};
      std::ranges::copy(first_failures_, std::back_inserter(notes));
      output_.write_page(plot_->page(std::filesystem::path(options_.file).filename().string(), notes));
    }
    write_diagnostics(output_.receipt());
    const bool is_misnamed =
        std::ranges::any_of(totals_, [&](const Totals& totals) { return has_unknown_agent(totals); });
    return failed_ > 0 || is_misnamed ? found_fault : all_well;
  }

  const SweepOptions& options_;
  SweepOutput output_;
  sweep::Design design_;
  sweep::Measures measures_;
  sweep::Table table_;
  std::optional<sweep::Plot> plot_;
  ProgressLine progress_;
  std::vector<Totals> totals_;
  std::size_t taken_ = 0;
  std::size_t failed_ = 0;
  std::size_t untested_ = 0;
  std::size_t lapsed_ = 0;
  std::string first_lapsed_;
  Texts first_failures_;
};

Exit run_sweep(const SweepOptions& options) {
  const std::uint64_t width =
      options.jobs.value_or(std::clamp<std::uint64_t>(std::thread::hardware_concurrency(), 1, most_jobs));
  if (width == 0 || width > most_jobs) throw InputError(fmt::format("--jobs must be from 1 to {}", most_jobs));
  return Sweep(options).run(width);
}

}  // namespace

const Command sweep_command{
    "sweep", "Run a system for many parameters and seeds, and tabulate or plot what came of it",
    "  tropism sweep market.mas --vary 'sellers=[10, 100]' --seeds 1..20 --shuffle \\\n"
    "      --measure 'buyer(N): paid(Price)'\n"
    "  tropism sweep queue.mas --vary desks=1..4 --until 8h --measure 'hall: waiting(N)' -o queue.html",
    with_options<SweepOptions, run_sweep>};

}  // namespace tropism::cli
