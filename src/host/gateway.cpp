#include "host/gateway.hpp"

#include <algorithm>
#include <cassert>

#include "store/arrivals.hpp"
#include "store/journal.hpp"

namespace tropism {
namespace {

/// The agents get so many rounds for each input before more are taken, or their queues would grow without bound.
constexpr std::uint64_t rounds_an_input = 16;
/// Agents that are busy with other things get only this long, and one round an input.
constexpr std::int64_t longest_turn = 20;
/// Reading the clock costs as much as a cycle.
constexpr std::uint64_t cycles_between_looks = 64;
/// How often the clock moves while the agents are busy and no deadline is due.
constexpr std::int64_t tick = 10;
/// A deadline that is met this closely is taken to be met exactly. Then a period does not drift, and needs no input.
constexpr std::int64_t punctual = 50;

std::vector<Party> parties_of(const World& world) {
  std::vector<Party> parties;
  for (const Agent* agent : world.recorder.parties()) {
    Party& party = parties.emplace_back(Party{agent->label});
    for (const Performative& each : agent->rules.language->performatives)
      party.performatives.emplace_back(each.name.text());
    for (const Protocol* each : agent->rules.language->protocols) party.protocols.emplace_back(each->name.text());
  }
  return parties;
}

}  // namespace

Gateway::Gateway(System& system, const std::filesystem::path& path, Courier* courier, const HostClock& clock,
                 std::function<void(std::string_view)> report)
    : system_(system),
      world_(system.world()),
      exchange_(parties_of(world_), path, std::move(report), clock),
      books_(world_, exchange_),
      clock_at_start_(std::max(world_.clock.now, Journal::wall_clock() - exchange_.epoch())) {
  if (courier != nullptr) node_.emplace(world_, *courier, [this] { exchange_.wake(); });
}

std::int64_t Gateway::now() const {
  if (!world_.clock.is_real) return world_.clock.now;
  return clock_at_start_ + exchange_.clock().since(started_).count();
}

bool Gateway::may_take(std::int64_t time) const {
  if (node_ && node_->is_held_back()) return false;
  const std::uint64_t rounds = world_.round - taken_in_round_;
  return world_.next_round.empty() || is_stalled() || rounds >= rounds_an_input * last_taken_ ||
         (rounds >= last_taken_ && time - taken_at_ >= longest_turn);
}

void Gateway::take_kept_lines() {
  while (has_kept_lines()) {
    std::vector<Submission> submissions = books_.take();
    if (!submissions.empty()) run_round(world_.clock.now, std::move(submissions));
  }
}

PartyRows Gateway::last_words() {
  PartyRows rows;
  exchange_.collect(rows);
  return rows;
}

bool Gateway::step() {
  if (!world_.next_round.empty() && !is_stalled() && !books_.may_stall() &&
      system_.cycles() - looked_at_cycle_ < cycles_between_looks) {
    run_unprompted();
    return true;
  }
  looked_at_cycle_ = system_.cycles();
  books_.look_for_stall();
  const std::int64_t time = std::max(now(), world_.clock.now);
  return (node_ && follow_cluster()) || take_inputs(time) || follow_clock(time);
}

bool Gateway::take_inputs(std::int64_t time) {
  if (!may_take(time)) return false;
  std::vector<Submission> submissions = books_.take();
  std::vector<Parcel> parcels = node_ && !is_stalled() ? node_->take_parcels() : std::vector<Parcel>{};
  if (submissions.empty() && parcels.empty()) return false;
  run_round(time, std::move(submissions), std::move(parcels));
  return true;
}

bool Gateway::follow_clock(std::int64_t time) {
  const bool is_busy = !world_.next_round.empty();
  if (is_stalled() || !system_.has_work()) return false;
  // Only the whole cluster moves a virtual clock.
  if (node_ && !world_.clock.is_real) {
    if (is_busy) run_unprompted();
    return is_busy;
  }
  const std::int64_t lateness = world_.clock.deadlines.empty() ? -1 : time - world_.clock.deadlines.earliest().time;
  if (!is_busy && lateness < 0 && (world_.clock.is_real || time - lateness > horizon)) return false;
  if (is_busy ? lateness >= 0 || time - world_.clock.now >= tick : lateness > punctual) {
    run_round(time, {});
  } else {
    run_unprompted();
  }
  return true;
}

bool Gateway::follow_cluster() {
  node_->listen();
  if (world_.clock.is_real && has_run_dry()) node_->expect_nothing();
  if (until && is_out_of_time()) return false;
  const std::optional<std::int64_t> time = node_->take_tick();
  if (time) run_round(*time, {});
  return time.has_value();
}

void Gateway::run_unprompted() {
  system_.round();
  if (!world_.callouts.has_notes()) return;
  Arrivals notes{world_.round, world_.clock.now, false, {input::Unprompted{}}};
  std::ranges::move(world_.callouts.take_notes(), std::back_inserter(notes.inputs));
  rows_.push_back(encode(notes));
}

void Gateway::hurry() {
  looked_at_cycle_ = system_.cycles() - cycles_between_looks;
  last_taken_ = 0;
}

void Gateway::run_round(std::int64_t time, std::vector<Submission> submissions, std::vector<Parcel> parcels) {
  Arrivals arrivals{world_.round + 1, time, system_.is_settled_before(time), {}, std::move(parcels)};
  const std::uint64_t events = world_.recorder.tally.events();
  for (Submission& submission : submissions) arrivals.inputs.push_back(std::move(submission.input));
  std::vector<Receipt> receipts = system_.round(arrivals);
  assert(receipts.size() == submissions.size());
  std::vector<Input> on_record;
  for (std::size_t index = 0; index < receipts.size(); ++index) {
    Input& input = arrivals.inputs[index];
    const bool is_on_record = receipts[index].is_on_record();
    rejected_in_a_row_ = receipts[index].is_accepted() ? 0 : rejected_in_a_row_ + 1;
    // It makes no difference to one that got through.
    if (auto* say = std::get_if<input::Say>(&input); say != nullptr && receipts[index].status == Receipt::Status::sent)
      say->crossed = false;
    books_.settle(input, std::move(receipts[index]), std::move(submissions[index].done));
    if (is_on_record) on_record.push_back(std::move(input));
  }
  arrivals.inputs = std::move(on_record);
  std::ranges::move(world_.callouts.take_notes(), std::back_inserter(arrivals.inputs));
  InputRow& row = rows_.emplace_back(encode(arrivals));
  row.parcels = std::move(arrivals.parcels);
  row.events = events;
  if (submissions.empty() && row.parcels.empty()) return;
  last_taken_ = submissions.size() + (node_ ? node_->take_depth() : 0);
  taken_in_round_ = world_.round;
  taken_at_ = time;
}

void Gateway::wait(std::int64_t most, const Bell* alarm) {
  const auto wake_at = [&](std::int64_t time) {
    const std::int64_t left = std::max<std::int64_t>(time - now(), 0);
    most = most < 0 ? left : std::min(most, left);
  };
  if (world_.clock.is_real && !world_.clock.deadlines.empty() && !is_stalled())
    wake_at(world_.clock.deadlines.earliest().time);
  if (world_.clock.is_real && until) wake_at(*until);
  exchange_.wait(most, alarm);
}

bool Gateway::is_out_of_time() const {
  if (!until) return false;
  if (!world_.clock.is_real) return node_ && node_->next_tick() > until;
  return now() >= *until && (is_stalled() || system_.is_past(*until));
}

std::optional<Stop> Gateway::give_up() {
  if (!node_) return is_stalled() ? Stop::interrupted : Stop::finished;
  if (books_.is_stalled() || !node_->are_all_present()) return Stop::interrupted;
  node_->expect_nothing();
  return std::nullopt;
}

bool Gateway::has_run_dry() const { return !system_.has_work() && books_.have_all_left(); }

void Gateway::finish() {
  exchange_.has_finished_ = true;
  std::vector<Submission> last(1);
  last.front().input = input::Finish{};
  run_round(world_.clock.now, std::move(last));
  if (node_) node_->finish();
}

void Gateway::hand_over(Batch& batch, Output& output) {
  batch.inputs = std::exchange(rows_, {});
  books_.hand_over(batch, output);
  if (node_) node_->hand_over(batch, output);
}

}  // namespace tropism
