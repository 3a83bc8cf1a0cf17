// `run`, and `resume`, which goes on with one.
#include "host/run.hpp"

#include <fmt/core.h>

#include <csignal>

#include "cli/terminal.hpp"
#include "report/summary.hpp"
#include "report/text.hpp"
#include "report/trace.hpp"

namespace tropism::cli {
namespace {

std::atomic<bool> interrupted = false;

/// The first signal stops the run at the end of its round. A second one kills it, which loses nothing that was printed.
void catch_signals() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

Exit drive(std::unique_ptr<Run> run, Terminal& terminal, const Options& options) {
  terminal.style.layout = run->layout();
  std::optional<Trace> trace;
  if (options.trace) trace.emplace(run->system().world(), terminal);
  Stop stop = Stop::finished;
  try {
    stop = run->drive(
        {.max_rounds = options.max_rounds, .interrupted = &interrupted, .observer = trace ? &*trace : nullptr});
  } catch (const StoreError& error) {
    if (run->path().empty()) throw;
    const std::string path = run->path().string();
    run.reset();
    terminal.clear_progress();
    throw StoreError(fmt::format("{}\nAll that was printed is stored. Once that is put right: tropism resume {}",
                                 error.what(), shell_word(path)));
  }
  terminal.clear_progress();
  write_diagnostics(summary(*run, stop));
  const bool faulted = run->system().world().recorder.tally.has_faults();
  // The process is about to end, which frees a million agents faster than their destructors could.
  [[maybe_unused]] static const Run* volatile const left_to_exit = run.release();
  return faulted ? found_fault : all_well;
}

}  // namespace

Exit run(const Options& options) {
  std::unique_ptr<Program> program = load_program(options.file, options.settings);
  if (program->families.empty())
    throw InputError(fmt::format("{} declares no agent, so there is nothing to run; `tropism check` checks a library",
                                 options.file));
  catch_signals();
  Terminal terminal(options);
  const Layout layout = layout_of(*program);
  std::optional<Destination> destination;
  if (!options.no_database) destination = {options.database, std::filesystem::path(options.file).stem().string()};
  return drive(std::make_unique<Run>(std::move(program), destination, layout, terminal), terminal, options);
}

Exit resume(const Options& options) {
  catch_signals();
  Terminal terminal(options);
  auto run = std::make_unique<Run>(database_of(options), terminal);
  if (run->stage() == Stage::finished) write_diagnostics("This run had already finished.\n");
  return drive(std::move(run), terminal, options);
}

}  // namespace tropism::cli
