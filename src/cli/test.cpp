#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "cli/trial.hpp"
#include "cli/warning.hpp"

namespace tropism::cli {
namespace {

constexpr std::uint64_t usual_test_seconds = 60;

struct TestOptions {
  Parser& parser;
  Texts& paths =
      parser.texts("PATH", "A system, or a folder to search for .mas files", {.is_required = true, .words = 0});
  Texts& settings = shuffle_option(parser, seed_option(parser, parser.value<Texts>()));
  TrialOptions trial{parser, usual_test_seconds};
};

namespace fs = std::filesystem;

using TestOutcome = TrialReport::Verdict;

TrialReport run_system(const fs::path& file, const TestOptions& options) {
  std::unique_ptr<Program> program = load_program(file, options.settings);
  if (program->families.empty()) return {TestOutcome::no_system, "declares no agent", ""};
  show_warnings(*program);
  if (program->has_externals())
    return {TestOutcome::skipped, "needs outside parties; `tropism run` can attach them", ""};
  return try_program(std::move(program), options.trial, [](System& system, bool has_ended, TrialReport& report) {
    if (!has_ended && !system.world().program.expectations.empty()) report.verdict = TestOutcome::skipped;
  });
}

TrialReport test_file(const fs::path& file, const TestOptions& options) {
  return report_of(run_child(as_trial([&] { return run_system(file, options); }, options.trial)), options.trial);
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
        const TrialReport report = test_file(file, options_);
        known->second = report.verdict;
        if (file != path || report.verdict != TestOutcome::no_system) print(file, report);
      }
      has_system = has_system || known->second != TestOutcome::no_system;
    }
    if (!has_system) print(path, {TestOutcome::failed, "holds no system: no .mas file that declares an agent", ""});
  }

  Exit finish() {
    const std::uint64_t skipped = counts_[TestOutcome::skipped] + counts_[TestOutcome::no_system];
    write_results(fmt::format("\n{} passed, {} failed{}\n", counts_[TestOutcome::passed], counts_[TestOutcome::failed],
                              skipped == 0 ? "" : fmt::format(", {} skipped", skipped)));
    return counts_[TestOutcome::failed] == 0 ? all_well : found_fault;
  }

 private:
  /// It goes on if the reader has gone, as the exit status still has to be true.
  void print(const fs::path& file, const TrialReport& report) {
    ++counts_[report.verdict];
    const auto [word, colour] = report.verdict == TestOutcome::passed   ? std::pair("ok  ", "32")
                                : report.verdict == TestOutcome::failed ? std::pair("FAIL", "1;31")
                                                                        : std::pair("skip", "33");
    std::string text = takes_colour(STDOUT_FILENO) ? fmt::format("\x1b[{}m{}\x1b[0m", colour, word) : word;
    text += fmt::format("  {}  ({})\n", safe(file.string()), report.headline);
    write_results(text + indented_details(report));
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
                           "  tropism test shop.mas auction.mas --seed 7 --shuffle",
                           with_options<TestOptions, test>};

}  // namespace tropism::cli
