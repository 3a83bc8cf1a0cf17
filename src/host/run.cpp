#include "host/run.hpp"

#include <cassert>

#include "host/idle_timer.hpp"
#include "host/rerun.hpp"
#include "host/runaway.hpp"

namespace tropism {
namespace {

using SteadyClock = std::chrono::steady_clock;

/// The longest that a round waits for its commit while an outside party waits too. Otherwise it is the watchdog's beat.
constexpr auto answer_age = std::chrono::milliseconds(2);
/// Without a store, text only has to be worth a system call.
constexpr std::size_t release_bytes = std::size_t{64} << 10U;
/// Of the text of a round that is abandoned, and not stored. It may be what filled the memory.
constexpr std::size_t most_last_words = std::size_t{1} << 20U;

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

Run::Run(const std::filesystem::path& path, Console& console, Loss loss) : console_(console), path_(path) {
  check_header(path);
  lock_.emplace(path);
  Archive archive(path, loss);
  archive.require_whole();
  is_outdated_ = archive.format() < format_version;
  Rerun rerun(archive, archive.progress().messages);
  rerun.to_end();
  // Or each of many short resumes would store a large state again.
  snapshot_bytes_ = archive.last_snapshot_bytes();
  layout_ = archive.layout();
  stage_ = archive.progress().stage;
  encoder_ = std::make_unique<Encoder>(archive.words(), archive.progress().events);
  std::tie(program_, system_) = rerun.hand_over(*this);
  wants_sides = true;
  system_->take_up_sides(archive.has_open_sides());
  committed_rounds_ = system_->world().round;
  committed_tally_ = system_->world().recorder.tally;
}

Run::~Run() = default;

void Run::record(const Event& event) {
  if (encoder_) encoder_->add(event);
  console_.show(event);
}

template <class Work>
bool Run::attempt(Work work) {
  try {
    watchdog_->guard(work);
  } catch (const Halted& halted) {
    abandon(watchdog_->excess(), halted.agent);
  } catch (const std::bad_alloc&) {
    const Excess exhausted;
    abandon(&exhausted, {});
  }
  return !is_abandoned_;
}

/// As after a crash, the store keeps what was committed, and nobody has heard of anything else.
void Run::abandon(const Excess* excess, std::string_view running) {
  is_abandoned_ = true;
  Output& pending = console_.pending;
  const std::size_t unreleased = std::max(pending.results.size(), encoder_ ? encoder_->bytes() : 0);
  if (!encoder_) {
    for (std::string* text : {&pending.results, &pending.diagnostics})
      text->resize(text->rfind('\n', most_last_words) + 1);
    console_.release(pending);
  }
  std::exchange(pending, {});
  encoder_.reset();
  if (writer_) writer_->drain();
  if (gateway_) close_links();
  // The gateway stays, as an embedder's threads may yet call on its exchange.
  writer_.reset();
  if (const PartyRows rows = gateway_ ? gateway_->last_words() : PartyRows{}; !rows.empty() && !path_.empty())
    Journal(path_).commit(rows);
  links_.clear();
  lock_.reset();
  if (excess != nullptr) overgrowth_ = excess->text(likely_cause(system_->world(), excess->kind, running, unreleased));
  if (path_.empty()) return;
  system_->world().round = committed_rounds_;
  system_->world().recorder.tally = committed_tally_;
}

Stop Run::drive(const RunOptions& options) {
  if (stage_ == Stage::finished && !options.open_links && options.courier == nullptr) {
    // It may have died after its last commit. A journal migrates the run, and leaves it as one file.
    if (is_outdated_ || std::filesystem::exists(path_.string() + "-wal")) const Journal closed(path_);
    lock_.reset();
    return Stop::finished;
  }
  const bool is_closed = !options.open_links && options.courier == nullptr;
  watchdog_ = std::make_unique<Watchdog>(options.allowance, options.interrupted, path_, is_closed);
  Stop stop = Stop::interrupted;
  const bool is_whole = attempt([&] {
    const std::uint64_t first_round = system_->world().round;
    prepare(options);
    stop = gateway_ ? run_live(options, first_round) : run_rounds(options);
    end(stop, options);
  });
  if (const Excess* excess = watchdog_->excess(); is_whole && excess != nullptr && stop == Stop::interrupted)
    overgrowth_ = excess->text(likely_cause(system_->world(), excess->kind, {}));
  watchdog_.reset();
  if (options.courier != nullptr) options.courier->leave(options.interrupted);
  return is_whole ? stop : Stop::interrupted;
}

void Run::begin(const RunOptions& options) {
  watchdog_ = std::make_unique<Watchdog>(options.allowance, nullptr, path_);
  if (!attempt([&] { prepare(options); })) throw Outgrown(overgrowth_);
}

void Run::prepare(const RunOptions& options) {
  assert(!writer_ && !gateway_ && !is_abandoned_);
  wants_sides = encoder_ != nullptr;
  wants_messages = wants_sides || console_.wants_messages;
  if (encoder_) writer_ = std::make_unique<Writer>(path_, console_, options.most_waiting_commits, options.log_bytes);
  system_->observe(options.observer);
  if (std::exchange(stage_, Stage::running) == Stage::created) system_->start();

  if (options.open_links || options.courier != nullptr) {
    gateway_ = std::make_unique<Gateway>(*system_, path_, options.courier, *options.clock,
                                         [this](std::string_view line) { console_.report(line); });
    if (writer_) writer_->on_failure([this] { gateway_->exchange().wake(); });
    open_links(options);
  }

  committed_ = SteadyClock::now();
}

void Run::open_links(const RunOptions& options) {
  if (gateway_->has_kept_lines()) {
    // Until they are taken, a child would be asked again for what it has answered in them.
    if (options.max_rounds == 0U) return;
    gateway_->take_kept_lines();
  }
  if (gateway_->has_letters()) flush(options);
  gateway_->find_missed();
  if (options.open_links) links_ = options.open_links(gateway_->exchange());
}

bool Run::step(const RunOptions& options) {
  assert(gateway_);
  wants_messages = wants_sides || console_.wants_messages;
  bool has_run = false;
  if (const Excess* excess = watchdog_->excess()) {
    commit(false);
    abandon(excess, {});
  } else {
    attempt([&] {
      has_run = gateway_->step();
      if (has_run) commit_if_due(options);
    });
  }
  if (is_abandoned_) throw Outgrown(overgrowth_);
  return has_run;
}

void Run::flush(const RunOptions& options) {
  commit(encoder_ && is_snapshot_due(options.snapshot_cycles));
  if (writer_) writer_->drain();
  // The wait is not the age of anything, or each step of a chain of actions would cost a second commit.
  note_commit();
}

void Run::end(Stop stop, const RunOptions& options) {
  // The last snapshot comes before the `expect`s, as every snapshot stands between two rounds.
  if (encoder_ && watchdog_->excess() == nullptr && (options.always_snapshot || is_snapshot_due(0))) commit(true);
  if (stop == Stop::finished) {
    gateway_ ? gateway_->finish() : system_->finish();
    stage_ = Stage::finished;
  }
  commit(false);
  if (writer_) writer_->drain();
  if (gateway_) {
    close_links();
    // They may have acknowledged their last letters, and have lines to keep.
    commit(false);
    if (writer_) writer_->drain();
    links_.clear();
    gateway_.reset();
  }
  writer_.reset();
  lock_.reset();
}

void Run::close_links() {
  gateway_->close();
  for (const auto& link : links_) link->begin_closing();
  for (const auto& link : links_) link->close();
}

inline bool Run::must_stop(const RunOptions& options) const {
  return watchdog_->excess() != nullptr ||
         (options.interrupted != nullptr && options.interrupted->load(std::memory_order_relaxed));
}

Stop Run::run_rounds(const RunOptions& options) {
  for (std::uint64_t left = options.max_rounds.value_or(UINT64_MAX); system_->has_work(); --left) {
    if (options.until && system_->is_past(options.until->count())) return Stop::out_of_time;
    if (left == 0) return Stop::out_of_rounds;
    if (must_stop(options)) return Stop::interrupted;
    system_->round();
    if (!commit_if_due(options)) return Stop::interrupted;
  }
  return Stop::finished;
}

Stop Run::run_live(const RunOptions& options, std::uint64_t first_round) {
  const World& world = system_->world();
  std::uint64_t quiet_round = world.round;
  IdleTimer idle(*gateway_, *system_, options.idle_exit, options.alarm);
  if (options.until) gateway_->until = options.until->count();
  while (!must_stop(options)) {
    if (gateway_->is_out_of_time()) return Stop::out_of_time;
    if (world.round - first_round >= options.max_rounds.value_or(UINT64_MAX)) return Stop::out_of_rounds;
    if (gateway_->step()) {
      if (!commit_if_due(options)) break;
      if (const std::optional<Stop> stop = idle.amid_rejections()) return *stop;
      continue;
    }
    gateway_->collect_from_links();
    const bool has_run = std::exchange(quiet_round, world.round) != world.round;
    if (has_run || gateway_->has_news()) {
      if (!commit(encoder_ && is_snapshot_due(options.snapshot_cycles))) break;
      idle.note_activity();
      // This node may have been the last to come to rest.
      continue;
    }
    if (gateway_->is_over()) return Stop::finished;
    if (gateway_->is_out_of_time()) return Stop::out_of_time;
    if (const std::optional<Stop> stop = idle.wait_for_news()) return *stop;
    if (writer_) writer_->check();
  }
  return Stop::interrupted;
}

inline bool Run::commit_if_due(const RunOptions& options) {
  const std::size_t commit_bytes = encoder_ ? options.commit_bytes : std::min(options.commit_bytes, release_bytes);
  // A trace is let out round by round, to keep it in step with the transcript.
  const bool is_full = std::max(encoder_ ? encoder_->bytes() : 0, console_.pending.results.size()) >= commit_bytes ||
                       !console_.pending.diagnostics.empty();
  const bool is_awaited = gateway_ && gateway_->has_news() && SteadyClock::now() - committed_ >= answer_age;
  if (!is_full && !is_awaited && !watchdog_->take_beat()) return true;
  if (!commit(encoder_ && (options.always_snapshot || is_snapshot_due(options.snapshot_cycles)))) return false;
  console_.progress(system_->world());
  watchdog_->note_progress(system_->world().round, system_->world().recorder.tally.messages());
  return true;
}

/// Spacing snapshots by their size keeps their share of the time and of the file fixed, however large the minds grow.
bool Run::is_snapshot_due(std::uint64_t least_cycles) const {
  const std::uint64_t cycles = system_->cycles() - snapshot_at_;
  return cycles > least_cycles && cycles >= std::max(4 * system_->weight(), snapshot_bytes_) / 2;
}

void Run::note_commit() {
  committed_ = SteadyClock::now();
  watchdog_->take_beat();
}

bool Run::commit(bool with_snapshot) {
  note_commit();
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
  if (with_snapshot) add_snapshot(batch);
  writer_->submit(std::move(batch), std::exchange(console_.pending, {}));
  committed_rounds_ = world.round;
  committed_tally_ = world.recorder.tally;
  return !writer_->has_lost_reader();
}

void Run::add_snapshot(Batch& batch) try {
  batch.snapshot = {batch.progress, system_->save()};
  snapshot_at_ = system_->cycles();
  snapshot_bytes_ = batch.snapshot->state.size();
} catch (const Halted&) {  // NOLINT(bugprone-empty-catch): without it, a resume only starts further back
}

}  // namespace tropism
