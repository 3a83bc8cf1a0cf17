#include "host/run.hpp"

#include "host/rerun.hpp"

namespace tropism {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr auto commit_age = std::chrono::milliseconds(100);
/// The same, when an outside party is waiting.
constexpr auto answer_age = std::chrono::milliseconds(2);
/// Reading the clock costs as much as a cycle.
constexpr std::uint64_t cycles_between_looks = 64;
/// Without a store, text only has to be worth a system call.
constexpr std::size_t release_bytes = std::size_t{64} << 10U;

bool is_interrupted(const RunOptions& options) {
  return options.interrupted != nullptr && options.interrupted->load(std::memory_order_relaxed);
}

/// Returns a reason to stop instead, once the run has been quiet for as long as the user would wait.
std::optional<Stop> wait_for_news(Gateway& gateway, const RunOptions& options, SteadyClock::time_point& quiet_since) {
  std::int64_t most = -1;
  if (options.idle_exit && gateway.exchange().take_errand_news()) {
    quiet_since = SteadyClock::now();
    most = std::max<std::int64_t>(options.idle_exit->count(), 1);
  } else if (options.idle_exit) {
    most = options.idle_exit->count() -
           std::chrono::duration_cast<std::chrono::milliseconds>(SteadyClock::now() - quiet_since).count();
    if (const std::optional<Stop> stop = most <= 0 ? gateway.give_up() : std::nullopt) return stop;
    if (most <= 0) most = gateway.has_news() ? 0 : commit_age.count();
  }
  gateway.wait(most, options.alarm);
  return std::nullopt;
}

}  // namespace

Run::Run(std::unique_ptr<Program> program, std::optional<Destination> destination, Layout layout, Console& console,
         const NodeState* node)
    : console_(console),
      layout_(layout),
      program_(std::move(program)),
      system_(std::make_unique<System>(*program_, static_cast<Sink&>(*this))) {
  if (!destination) return;
  lock_.emplace(Journal::create(*destination, *program_, layout, node));
  path_ = destination->path;
  encoder_ = std::make_unique<Encoder>(words_of(*program_), 0);
}

Run::Run(const std::filesystem::path& path, Console& console) : console_(console), path_(path) {
  check_header(path);
  lock_.emplace(path);
  Archive archive(path);
  Rerun rerun(archive, archive.progress().messages);
  rerun.to_end();
  // Or each of many short resumes would store a large state again.
  if (Statement last(archive.database(), "SELECT length(state) FROM snapshots ORDER BY round DESC LIMIT 1");
      last.step())
    snapshot_bytes_ = last.count(0);
  layout_ = archive.layout();
  stage_ = archive.progress().stage;
  encoder_ = std::make_unique<Encoder>(archive.words(), archive.progress().events);
  std::tie(program_, system_) = rerun.hand_over(*this);
  system_->assume_sides_reported();
}

Run::~Run() = default;

void Run::record(const Event& event) {
  if (encoder_) encoder_->add(event);
  console_.show(event);
}

Stop Run::drive(const RunOptions& options) {
  if (stage_ == Stage::finished && !options.open_links && options.courier == nullptr) {
    // It may have died after its last commit. Closing a journal makes the run one file again.
    if (std::filesystem::exists(path_.string() + "-wal")) const Journal closed(path_);
    lock_.reset();
    return Stop::finished;
  }
  begin(options);
  const Stop stop = gateway_ ? run_live(options) : run_rounds(options);
  end(stop, options);
  if (options.courier != nullptr) options.courier->leave(options.interrupted);
  return stop;
}

void Run::begin(const RunOptions& options) {
  wants_sides = encoder_ != nullptr;
  wants_messages = wants_sides || console_.wants_messages;
  if (encoder_) writer_ = std::make_unique<Writer>(path_, console_, options.most_waiting_commits, options.log_pages);
  system_->observe(options.observer);
  if (std::exchange(stage_, Stage::running) == Stage::created) system_->start();

  if (options.open_links || options.courier != nullptr) {
    gateway_ = std::make_unique<Gateway>(*system_, path_, options.courier,
                                         [this](std::string_view line) { console_.report(line); });
    if (writer_) writer_->on_failure([this] { gateway_->exchange().wake(); });
    if (options.open_links) links_ = options.open_links(gateway_->exchange());
  }

  committed_ = SteadyClock::now();
}

bool Run::step(const RunOptions& options) {
  wants_messages = wants_sides || console_.wants_messages;
  if (!gateway_->step()) return false;
  commit_if_due(options);
  return true;
}

void Run::flush(const RunOptions& options) {
  commit(encoder_ && is_snapshot_due(options.snapshot_cycles));
  if (writer_) writer_->drain();
  // The wait is not the age of anything, or each step of a chain of actions would cost a second commit.
  committed_ = SteadyClock::now();
}

void Run::end(Stop stop, const RunOptions& options) {
  // The last snapshot comes before the `expect`s, as every snapshot stands between two rounds.
  if (encoder_ && (options.always_snapshot || is_snapshot_due(0))) commit(true);
  if (stop == Stop::finished) {
    gateway_ ? gateway_->finish() : system_->finish();
    stage_ = Stage::finished;
  }
  commit(false);
  if (writer_) writer_->drain();
  if (gateway_) close_links();
  writer_.reset();
  lock_.reset();
}

void Run::close_links() {
  gateway_->close();
  for (const auto& link : links_) link->close();
  // They may have acknowledged their last letters.
  commit(false);
  if (writer_) writer_->drain();
  links_.clear();
  gateway_.reset();
}

Stop Run::run_rounds(const RunOptions& options) {
  for (std::uint64_t left = options.max_rounds.value_or(UINT64_MAX); system_->has_work(); --left) {
    if (left == 0) return Stop::out_of_rounds;
    if (is_interrupted(options)) return Stop::interrupted;
    system_->round();
    if (!commit_if_due(options)) return Stop::interrupted;
  }
  return Stop::finished;
}

Stop Run::run_live(const RunOptions& options) {
  const World& world = system_->world();
  const std::uint64_t first_round = world.round;
  std::uint64_t quiet_round = world.round;
  for (auto quiet_since = SteadyClock::now(); !is_interrupted(options);) {
    if (world.round - first_round >= options.max_rounds.value_or(UINT64_MAX)) return Stop::out_of_rounds;
    if (gateway_->step()) {
      if (!commit_if_due(options)) break;
      continue;
    }
    gateway_->collect_acknowledgements();
    const bool has_run = std::exchange(quiet_round, world.round) != world.round;
    if (has_run || gateway_->has_news()) {
      if (!commit(encoder_ && is_snapshot_due(options.snapshot_cycles))) break;
      quiet_since = SteadyClock::now();
      // This node may have been the last to come to rest.
      continue;
    }
    if (gateway_->is_over()) return Stop::finished;
    if (const std::optional<Stop> stop = wait_for_news(*gateway_, options, quiet_since)) return *stop;
    if (writer_) writer_->check();
  }
  return Stop::interrupted;
}

inline bool Run::commit_if_due(const RunOptions& options) {
  const std::size_t commit_bytes = encoder_ ? options.commit_bytes : std::min(options.commit_bytes, release_bytes);
  // A trace is let out round by round, to keep it in step with the transcript.
  const bool is_full = std::max(encoder_ ? encoder_->bytes() : 0, console_.pending.results.size()) >= commit_bytes ||
                       !console_.pending.diagnostics.empty();
  if (!is_full && !gateway_ && system_->cycles() - looked_at_ < cycles_between_looks) return true;
  looked_at_ = system_->cycles();
  if (!is_full && SteadyClock::now() - committed_ < (gateway_ && gateway_->has_news() ? answer_age : commit_age))
    return true;
  if (!commit(encoder_ && (options.always_snapshot || is_snapshot_due(options.snapshot_cycles)))) return false;
  console_.progress(system_->world());
  return true;
}

/// Spacing snapshots by their size keeps their share of the time and of the file fixed, however large the minds grow.
bool Run::is_snapshot_due(std::uint64_t least_cycles) const {
  const std::uint64_t cycles = system_->cycles() - snapshot_at_;
  return cycles > least_cycles && cycles >= std::max(4 * system_->weight(), snapshot_bytes_) / 2;
}

bool Run::commit(bool with_snapshot) {
  committed_ = SteadyClock::now();
  if (!writer_) {
    if (Batch unstored; gateway_) gateway_->hand_over(unstored, console_.pending);
    const bool is_read = console_.release(console_.pending);
    if (const auto sequel = std::exchange(console_.pending.sequel, {})) sequel();
    console_.pending.results.clear();
    console_.pending.diagnostics.clear();
    return is_read;
  }
  World& world = system_->world();
  world.recorder.report_open_sides();
  Batch batch = encoder_->take();
  if (gateway_) gateway_->hand_over(batch, console_.pending);
  batch.progress = {stage_, world.round, world.clock.now, encoder_->events(), world.recorder.tally.messages()};
  if (with_snapshot) {
    batch.snapshot = {batch.progress, system_->save()};
    snapshot_at_ = system_->cycles();
    snapshot_bytes_ = batch.snapshot->state.size();
  }
  writer_->submit(std::move(batch), std::exchange(console_.pending, {}));
  return !writer_->has_lost_reader();
}

}  // namespace tropism
