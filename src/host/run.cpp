#include "host/run.hpp"

#include "host/rerun.hpp"

namespace tropism {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr auto commit_age = std::chrono::milliseconds(100);
/// Reading the clock costs as much as a cycle.
constexpr std::uint64_t cycles_between_looks = 64;
/// Without a store, text only has to be worth a system call.
constexpr std::size_t release_bytes = std::size_t{64} << 10U;

}  // namespace

Run::Run(std::unique_ptr<Program> program, std::optional<Destination> destination, Layout layout, Console& console)
    : console_(console),
      layout_(layout),
      program_(std::move(program)),
      system_(std::make_unique<System>(*program_, static_cast<Sink&>(*this))) {
  if (!destination) return;
  lock_.emplace(Journal::create(*destination, *program_, layout));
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
  if (stage_ == Stage::finished) {
    // It may have died after its last commit. Closing a journal makes the run one file again.
    if (std::filesystem::exists(path_.string() + "-wal")) const Journal closed(path_);
    lock_.reset();
    return Stop::finished;
  }
  wants_sides = encoder_ != nullptr;
  wants_messages = wants_sides || console_.wants_messages;
  if (encoder_) writer_ = std::make_unique<Writer>(path_, console_, options.most_waiting_commits, options.log_pages);
  system_->observe(options.observer);
  if (std::exchange(stage_, Stage::running) == Stage::created) system_->start();

  const Stop stop = run_rounds(options);
  // The last snapshot comes before the `expect`s, as every snapshot stands between two rounds.
  if (encoder_ && (options.always_snapshot || is_snapshot_due(0))) commit(true);
  if (stop == Stop::finished) {
    system_->finish();
    stage_ = Stage::finished;
  }
  commit(false);
  if (writer_) writer_->drain();
  writer_.reset();
  lock_.reset();
  return stop;
}

Stop Run::run_rounds(const RunOptions& options) {
  const std::size_t commit_bytes = encoder_ ? options.commit_bytes : std::min(options.commit_bytes, release_bytes);
  auto committed = SteadyClock::now();
  std::uint64_t looked = 0;
  for (std::uint64_t left = options.max_rounds.value_or(UINT64_MAX); system_->has_work(); --left) {
    if (left == 0) return Stop::out_of_rounds;
    if (options.interrupted != nullptr && options.interrupted->load(std::memory_order_relaxed))
      return Stop::interrupted;
    system_->round();

    // A trace is let out round by round, to keep it in step with the transcript.
    const bool is_full = std::max(encoder_ ? encoder_->bytes() : 0, console_.pending.results.size()) >= commit_bytes ||
                         !console_.pending.diagnostics.empty();
    if (!is_full && system_->cycles() - looked < cycles_between_looks) continue;
    looked = system_->cycles();
    const auto now = SteadyClock::now();
    if (!is_full && now - committed < commit_age) continue;
    committed = now;
    if (!commit(encoder_ && (options.always_snapshot || is_snapshot_due(options.snapshot_cycles))))
      return Stop::interrupted;
    console_.progress(system_->world());
  }
  return Stop::finished;
}

/// Spacing snapshots by their size keeps their share of the time and of the file fixed, however large the minds grow.
bool Run::is_snapshot_due(std::uint64_t least_cycles) const {
  const std::uint64_t cycles = system_->cycles() - snapshot_at_;
  return cycles > least_cycles && cycles >= std::max(4 * system_->weight(), snapshot_bytes_) / 2;
}

bool Run::commit(bool with_snapshot) {
  if (!writer_) {
    const bool is_read = console_.release(console_.pending);
    console_.pending.results.clear();
    console_.pending.diagnostics.clear();
    return is_read;
  }
  World& world = system_->world();
  world.recorder.report_open_sides();
  Batch batch = encoder_->take();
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
