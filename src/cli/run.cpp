// `run`, and `resume`, which goes on with one.
#include "host/run.hpp"

#include <fmt/core.h>

#include <csignal>

#include "base/text.hpp"
#include "cli/attachments.hpp"
#include "cli/joining.hpp"
#include "cli/terminal.hpp"
#include "cli/warning.hpp"
#include "host/runaway.hpp"
#include "outside/process/process.hpp"
#include "store/loss.hpp"
#include "tools/report/summary.hpp"
#include "tools/report/trace.hpp"

namespace tropism::cli {
namespace {

struct DriveOptions {
  Parser& parser;
  Format& format = format_option(parser);
  bool& quiet = parser.flag("-q,--quiet", "Print no transcript");
  bool& trace = parser.flag("--trace", "Show every step of every cycle, on stderr");
  Number& max_rounds = parser.number("--max-rounds", "Stop after so many more rounds; the run can be resumed");
  Duration& until = duration_option(parser, "--until", "Stop at this time on the run's clock; the run can be resumed");
  Number& max_memory = max_memory_option(parser);
  Number& max_disk =
      parser.number("--max-disk", "The same for the store, and for a file that takes the output", {"MB"});
  OutsideOptions outside{parser};

  [[nodiscard]] Terminal terminal() const { return {format, quiet, !outside.attachments.empty()}; }
};

struct NewRunOptions {
  Parser& parser;
  std::string& file = source_option(parser);
  Texts& settings = shuffle_option(parser, seed_option(parser, settings_option(parser)));
  StoreOptions store{parser};
  DriveOptions drive{parser};
  ClusterOptions cluster{parser, true};
};

struct ResumeOptions {
  Parser& parser;
  std::string& database = database_option(parser);
  bool& accepts_loss = parser.flag("--accept-loss", "Go on from what is left of a run that has lost commits or rows");
  DriveOptions drive{parser};
  ClusterOptions cluster{parser, false};
};

std::atomic<bool> interrupted = false;

/// It outlives every run, as a signal may come at any time.
const Bell& alarm_bell() {
  static const Bell bell;
  return bell;
}

/// The first signal stops the run in good order. A later one cuts short the wait for children, or else kills it,
/// which loses nothing that was printed.
void on_signal(int number) {
  // A supervisor may send one to the process and one to its group, and means only one.
  constexpr std::chrono::milliseconds same_request(250);
  using SteadyClock = std::chrono::steady_clock;
  static std::atomic<SteadyClock::time_point> first = SteadyClock::time_point::max();
  const SteadyClock::time_point now = SteadyClock::now();
  if (auto earlier = SteadyClock::time_point::max();
      !first.compare_exchange_strong(earlier, now) && now - earlier > same_request && !hurry_children()) {
    static_cast<void>(std::signal(number, SIG_DFL));
    static_cast<void>(std::raise(number));
  }
  interrupted = true;
  alarm_bell().ring();
}

void catch_signals() {
  alarm_bell();
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  // A terminal that closes stops it too, unless it was started with `nohup`.
  if (struct sigaction before{}; sigaction(SIGHUP, nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
    sigaction(SIGHUP, &action, nullptr);
}

Exit drive(std::unique_ptr<Run> run, Terminal& terminal, const DriveOptions& options, RunOptions how) {
  terminal.style.layout = run->layout();
  std::optional<Trace> trace;
  if (options.trace) trace.emplace(run->system().view(), terminal);
  how.max_rounds = options.max_rounds;
  how.until = options.until;
  how.interrupted = &interrupted;
  how.alarm = &alarm_bell();
  how.allowance = terminal.allowance(options.max_memory, options.max_disk);
  how.observer = trace ? &*trace : nullptr;
  how.idle_exit = options.outside.idle_exit;
  Stop stop = Stop::finished;
  try {
    stop = run->drive(how);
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
  const Exit judged = run->system().standing_tally().has_faults() ? found_fault : all_well;
  const Exit status = run->overgrowth().empty() ? judged : store_failed;
  // The process is about to end, which frees a million agents faster than their destructors could.
  [[maybe_unused]] static const Run* volatile const left_to_exit = run.release();
  return status;
}

/// Running the rounds since the last snapshot again takes as long, and as much memory, as it did. Null after a signal.
std::unique_ptr<Run> take_up(const ResumeOptions& options, Terminal& terminal) {
  Watchdog watchdog(terminal.allowance(options.drive.max_memory, options.drive.max_disk), &interrupted);
  const std::filesystem::path path = database_of(options.database);
  try {
    return watchdog.guard(
        [&] { return std::make_unique<Run>(path, terminal, options.accepts_loss ? Loss::overlook : Loss::refuse); });
  } catch (const Halted&) {
    if (const Excess* excess = watchdog.excess()) throw Outgrown(excess->text({}));
    write_diagnostics(
        fmt::format("Stopped before anything new was run.\nTo go on: tropism resume {}\n", shell_word(path.string())));
    return nullptr;
  }
}

Exit run(const NewRunOptions& options) {
  std::vector<std::string> settings = options.settings;
  std::ranges::move(cluster_settings(options.cluster), std::back_inserter(settings));
  std::unique_ptr<Program> program = load_program(options.file, settings);
  if (program->families.empty())
    throw InputError(fmt::format("{} declares no agent, so there is nothing to run; `tropism check` checks a library",
                                 options.file));
  show_warnings(*program);
  Terminal terminal = options.drive.terminal();
  const std::unique_ptr<Courier> courier = courier_of(*program, options.cluster, {}, terminal);
  const RunOptions how{
      .max_rounds = {}, .open_links = plan_links(*program, options.drive.outside), .courier = courier.get()};
  if (courier) courier->join(Arrival::new_run);
  catch_signals();
  const Layout layout = layout_of(*program);
  std::optional<Destination> destination;
  if (!options.store.no_database) {
    const std::string stem = std::filesystem::path(options.file).stem().string();
    destination = {options.store.database,
                   options.cluster.node ? fmt::format("{}-{}", stem, *options.cluster.node) : stem};
  }
  const NodeState* node = courier ? &courier->first_state() : nullptr;
  return drive(std::make_unique<Run>(std::move(program), destination, layout, terminal, node), terminal, options.drive,
               how);
}

Exit resume(const ResumeOptions& options) {
  catch_signals();
  Terminal terminal = options.drive.terminal();
  std::unique_ptr<Courier> courier;
  std::unique_ptr<Run> run = take_up(options, terminal);
  if (!run) return all_well;
  const World& world = run->system().world();
  // A run with outside parties ends only for want of input, so it can take more.
  const OutsideOptions& outside = options.drive.outside;
  const bool wants_more =
      !outside.attachments.empty() || outside.listen.address || (options.cluster.nats && world.clock.is_real);
  RunOptions how;
  const bool is_over = run->stage() == Stage::finished && !wants_more;
  if (!is_over) how.open_links = plan_links(world.program, outside);
  // Only now is it known that the run can go on.
  if (options.accepts_loss) write_diagnostics(accept_loss(run->path()));
  courier = courier_of(world.program, options.cluster, run->path(), terminal);
  if (is_over) {
    write_diagnostics("This run had already finished.\n");
    if (courier) repeat_end(world, *courier, &interrupted);
  } else {
    how.courier = courier.get();
    if (courier) courier->join(Arrival::resumed);
  }
  return drive(std::move(run), terminal, options.drive, how);
}

}  // namespace

const Command run_command{"run", "Run a system, print its transcript and store it",
                          "  tropism run shop.mas\n"
                          "  tropism run shop.mas --set buyers=100 --quiet --db big.db\n"
                          "  tropism run shop.mas --no-db --trace",
                          with_options<NewRunOptions, run>};

const Command resume_command{"resume", "Go on from where a run stopped or died",
                             "  tropism resume\n"
                             "  tropism resume runs/shop-1.db --quiet",
                             with_options<ResumeOptions, resume>};

}  // namespace tropism::cli
