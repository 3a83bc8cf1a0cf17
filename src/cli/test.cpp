// Each system runs in a process of its own, which a time limit can end even in the middle of a round.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "base/text.hpp"
#include "cli/child.hpp"
#include "cli/terminal.hpp"
#include "host/run.hpp"
#include "tools/report/summary.hpp"

namespace tropism::cli {
namespace {

// What each system is allowed, unless the options say otherwise.
constexpr std::uint64_t usual_test_rounds = 1'000'000;
constexpr std::uint64_t usual_test_seconds = 60;

struct TestOptions {
  Parser& parser;
  Texts& paths =
      parser.texts("PATH", "A system, or a folder to search for .mas files", {.is_required = true, .words = 0});
  Texts& settings = seed_option(parser, parser.value<Texts>());
  Number& max_memory = max_memory_option(parser);
  Number& max_rounds = parser.number(
      "--max-rounds", fmt::format("Fail a system that needs more rounds; by default {}", usual_test_rounds));
  Number& timeout = parser.number(
      "--timeout",
      fmt::format("Fail a system that needs more time; by default {}, and 0 is no limit", usual_test_seconds),
      {"SECONDS"});
};

namespace fs = std::filesystem;

/// Also the child's exit status. No value is 1, which a crash under a sanitizer gives.
enum class TestOutcome : std::uint8_t { passed = 0, failed = 10, skipped = 11 };

struct Report {
  TestOutcome verdict = TestOutcome::failed;
  std::string headline;
  std::string details;
};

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

Report run_system(const fs::path& file, const TestOptions& options) {
  std::unique_ptr<Program> program = load_program(file, options.settings);
  if (program->families.empty()) return {TestOutcome::skipped, "declares no agent", ""};
  const std::size_t expects = program->expectations.size();
  const std::string_view silence = program->has_externals() ? "; its external agents were silent" : "";
  const Layout layout = layout_of(*program);
  FaultPrinter printer(layout);
  Run run(std::move(program), std::nullopt, layout, printer);
  const std::uint64_t rounds = options.max_rounds.value_or(usual_test_rounds);
  const Stop stop = run.drive({.max_rounds = rounds, .allowance = {.memory = options.max_memory}});
  if (!run.overgrowth().empty()) return {TestOutcome::failed, "needs too much memory", safe_lines(run.overgrowth())};
  if (stop != Stop::finished)
    return {TestOutcome::failed, fmt::format("did not end in {}; --max-rounds allows more", counted(rounds, "round")),
            ""};
  const Tally& tally = run.system().world().recorder.tally;
  const std::string headline = fmt::format("{}, {}{}", counted(expects, "expect"), tally_text(tally), silence);
  if (!tally.has_faults()) return {TestOutcome::passed, headline, ""};
  return {TestOutcome::failed, headline, summary(run, Stop::finished)};
}

/// The child's side. Its last line is the headline.
int report_to_parent(const fs::path& file, const TestOptions& options, unsigned seconds) {
  static_cast<void>(std::signal(SIGALRM, SIG_DFL));
  alarm(seconds);
  Report report;
  try {
    report = run_system(file, options);
  } catch (const CompileError& error) {
    report = {TestOutcome::failed, "does not compile", error.what()};
  } catch (const std::bad_alloc&) {
    report.headline = "out of memory";
  } catch (const std::exception& error) {
    report.headline = safe(error.what());
  }
  write_results(report.details + '\n' + report.headline);
  return static_cast<int>(report.verdict);
}

Report test_file(const fs::path& file, const TestOptions& options) {
  const auto seconds =
      static_cast<unsigned>(std::min<std::uint64_t>(options.timeout.value_or(usual_test_seconds), INT32_MAX));
  const ChildResult child = run_child([&] { return report_to_parent(file, options, seconds); });
  if (child.signal == SIGALRM)
    return {TestOutcome::failed, fmt::format("did not end in {}; --timeout allows more", counted(seconds, "second")),
            child.output};
  if (child.signal != 0) return {TestOutcome::failed, fmt::format("killed by signal {}", child.signal), child.output};
  for (const TestOutcome verdict : {TestOutcome::passed, TestOutcome::failed, TestOutcome::skipped}) {
    const std::size_t last = child.output.rfind('\n');
    if (child.status == static_cast<int>(verdict))
      return {verdict, child.output.substr(last + 1), child.output.substr(0, last)};
  }
  return {TestOutcome::failed, fmt::format("crashed with status {}", child.status), child.output};
}

std::vector<fs::path> systems_in(const fs::path& path) {
  try {
    if (!fs::exists(path)) throw InputError(fmt::format("there is no file or folder {}", path.string()));
    if (!fs::is_directory(path)) return {path};
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
      if (entry.path().extension() == ".mas" && !entry.is_directory()) files.push_back(entry.path());
    }
    std::ranges::sort(files);
    return files;
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot read all of {}: {}", path.string(), error.code().message()));
  }
}

class Runner {
 public:
  explicit Runner(const TestOptions& options) : options_(options) {}

  void test(const fs::path& path, const std::vector<fs::path>& files) {
    bool has_system = false;
    for (const fs::path& file : files) {
      std::error_code ignored;
      const fs::path real = fs::weakly_canonical(file, ignored);
      const auto [known, is_new] = verdicts_.try_emplace(real.empty() ? file : real);
      if (is_new) {
        const Report report = test_file(file, options_);
        known->second = report.verdict;
        if (file != path || report.verdict != TestOutcome::skipped) print(file, report);
      }
      has_system = has_system || known->second != TestOutcome::skipped;
    }
    if (!has_system) print(path, {TestOutcome::failed, "holds no system: no .mas file that declares an agent", ""});
  }

  Exit finish() {
    const std::uint64_t skipped = counts_[TestOutcome::skipped];
    write_results(fmt::format("\n{} passed, {} failed{}\n", counts_[TestOutcome::passed], counts_[TestOutcome::failed],
                              skipped == 0 ? "" : fmt::format(", {} skipped", skipped)));
    return counts_[TestOutcome::failed] == 0 ? all_well : found_fault;
  }

 private:
  /// It goes on if the reader has gone, as the exit status still has to be true.
  void print(const fs::path& file, const Report& report) {
    ++counts_[report.verdict];
    const auto [word, colour] = report.verdict == TestOutcome::passed   ? std::pair("ok  ", "32")
                                : report.verdict == TestOutcome::failed ? std::pair("FAIL", "1;31")
                                                                        : std::pair("skip", "33");
    std::string text = takes_colour(STDOUT_FILENO) ? fmt::format("\x1b[{}m{}\x1b[0m", colour, word) : word;
    text += fmt::format("  {}  ({})\n", safe(file.string()), report.headline);
    for (std::string_view rest = report.details; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(rest.size(), line.size() + 1));
      if (!line.empty()) text += fmt::format("      {}\n", line);
    }
    write_results(text);
  }

  const TestOptions& options_;
  std::map<fs::path, TestOutcome> verdicts_;
  std::map<TestOutcome, std::uint64_t> counts_;
};

Exit test(const TestOptions& options) {
  // A mistyped path is reported before anything runs.
  std::vector<std::vector<fs::path>> files(options.paths.size());
  std::ranges::transform(options.paths, files.begin(), systems_in);
  Runner runner(options);
  for (std::size_t index = 0; index < files.size(); ++index) runner.test(options.paths[index], files[index]);
  return runner.finish();
}

}  // namespace

const Command test_command{"test", "Run systems for their expects, and store nothing",
                           "  tropism test examples/*.mas\n"
                           "  tropism test shop.mas auction.mas --seed 7",
                           with_options<TestOptions, test>};

}  // namespace tropism::cli
