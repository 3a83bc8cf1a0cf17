#include <algorithm>
#include <future>
#include <sstream>

#include "base/setting.hpp"
#include "engine/mind/halt.hpp"
#include "fuzz/scene.hpp"
#include "fuzz/seeds.hpp"
#include "language/syntax/parse.hpp"
#include "support/folder.hpp"
#include "tools/check/warnings.hpp"

namespace tropism::fuzz {
namespace {

/// A large family is lawful, and only slow.
constexpr std::int64_t most_agents = 20;

bool is_small(const ast::Expr& expr) {
  return expr.form == ast::Form::integer ? expr.integer >= 0 && expr.integer <= most_agents
                                         : std::ranges::all_of(expr.args, is_small);
}

/// Most inputs end here, without the cost of the shipped files.
bool is_worth_compiling(std::string_view input) {
  Sources sources;
  Diagnostics diagnostics;
  const ast::File file = parse_file(sources, sources.add({"fuzz.mas", std::string(input)}), diagnostics);
  expect(diagnostics.render(sources, true).empty() == diagnostics.all().empty(), input);
  return !diagnostics.failed() && std::ranges::all_of(file.agents, [&](const ast::Agent& agent) {
    const auto is_short = [&](const ast::Range& range) {
      return is_small(range.low) && (!range.high || is_small(*range.high)) &&
             std::ranges::all_of(file.parameters, is_small, &ast::Parameter::value);
    };
    return agent.ranges.size() <= 2 && std::ranges::all_of(agent.ranges, is_short);
  });
}

/// A lawful rule can take minutes and gigabytes, so this halts it as the watchdog would. One that goes on is a finding.
void within_a_second(const std::function<void()>& work) {
  std::atomic<bool> halts = false;
  std::future<void> timer;
  // Its end wakes the timer, which is waited for after that.
  std::promise<void> done;
  timer = std::async(std::launch::async, [&halts, end = done.get_future()] {
    halts = end.wait_for(std::chrono::seconds(1)) == std::future_status::timeout;
  });
  const Setting<const std::atomic<bool>*> heeding(halt_flag, &halts);
  try {
    work();
  } catch (const Halted&) {  // NOLINT(bugprone-empty-catch)
  }
}

void run_twice(Program& program, std::string_view input) {
  Trial first(program);
  first.system.start();
  first.run(4);
  first.system.sweep();
  // A run that is saved and loaded goes on as if it had not been.
  Trial second(program);
  second.system.load(first.system.save());
  first.run(4);
  second.run(4);
  expect(first.system.world().recorder.tally.counts == second.system.world().recorder.tally.counts, input);
  second.system.finish();
}

void run(std::string_view input) {
  if (!is_worth_compiling(input)) return;
  std::unique_ptr<Program> program;
  try {
    program = compile_quickly(std::string(input));
  } catch (const CompileError& mistakes) {
    return expect(!mistakes.located().empty(), input);
  }
  const Diagnostics warnings = find_warnings(*program);
  expect(warnings.locate(program->sources).size() == warnings.all().size(), input);
  within_a_second([&] { run_twice(*program, input); });
}

Seeds seeds() {
  Seeds all;
  for (const char* folder : {"examples", "tests/cases", "tests/language"}) {
    for (const auto& file : files_in(folder, ".mas")) {
      // Comments would take most of the mutations.
      std::istringstream lines(test::read_file(file));
      std::string& seed = all.emplace_back();
      for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with("//")) (seed += line) += '\n';
      }
    }
  }
  return all;
}

}  // namespace

const Target source_target{"source", run, seeds, "language", 2048};

}  // namespace tropism::fuzz
