#include "host/gateway.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/missed.hpp"
#include "runtime/cluster.hpp"
#include "store/arrivals.hpp"
#include "store/journal.hpp"
#include "wire/party_lines.hpp"

namespace tropism {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t most_inputs_a_round = 1024;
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

Gateway::Gateway(System& system, const std::filesystem::path& path, Courier* courier,
                 std::function<void(std::string_view)> report)
    : system_(system),
      world_(system.world()),
      exchange_(parties_of(world_), path, std::move(report)),
      clock_at_start_(std::max(world_.clock.now, Journal::wall_clock() - exchange_.epoch())) {
  if (courier != nullptr) node_.emplace(world_, *courier, [this] { exchange_.wake(); });
  for (Agent* agent : world_.recorder.parties()) {
    const auto party = static_cast<std::uint32_t>(accounts_.size());
    Account& account = accounts_.emplace_back(Account{agent});
    exchange_.read([&](Correspondence& letters) {
      for (const Letter& last : letters.last(party, 1)) account = {agent, last.number, last.seq};
      find_missed(letters, party, *agent, exchange_.parties_[party]);
    });
    exchange_.counts_[party].latest = account.letters;
    if (agent->stopped) deferred_.push_back({.input = {.kind = Input::Kind::join, .agent = agent->label}});
  }
}

std::int64_t Gateway::now() const {
  if (!world_.has_real_clock) return world_.clock.now;
  return clock_at_start_ +
         std::chrono::duration_cast<milliseconds>(std::chrono::steady_clock::now() - started_).count();
}

void Gateway::notify(const Notice& notice) {
  Account& account = accounts_[notice.party];
  const Event& event = notice.event;
  Letter::Kind kind = Letter::Kind::other;
  if (event.kind == EventKind::sent) {
    kind = notice.is_own ? Letter::Kind::own : Letter::Kind::incoming;
    account.seq = std::max(account.seq, event.seq);
  }
  ++account.letters;
  bag_.letters.push_back({notice.party, account.letters, account.seq, kind, std::string(event.conversation),
                          notice_json(notice, account.letters)});
  if (account.letters % 1024 == 0) lagging_.insert(notice.party);
}

void Gateway::look_for_stall() {
  stalled_by_.reset();
  std::erase_if(lagging_, [&](std::uint32_t party) {
    const std::uint64_t delivered = exchange_.counts_[party].delivered;
    const bool lags = delivered != Exchange::not_pushed && accounts_[party].letters - delivered > Exchange::most_unread;
    if (lags) stalled_by_ = party;
    return !lags;
  });
  if (!stalled_by_ || std::exchange(has_reported_stall_, true)) return;
  exchange_.report(fmt::format("{} has {} unread messages, which is the limit; the run waits for it to read",
                               accounts_[*stalled_by_].agent->label, Exchange::most_unread));
}

bool Gateway::may_take(std::int64_t time) const {
  const std::uint64_t rounds = world_.round - taken_in_round_;
  return world_.next_round.empty() || is_stalled() || rounds >= rounds_an_input * last_taken_ ||
         (rounds >= last_taken_ && time - taken_at_ >= longest_turn);
}

bool Gateway::step() {
  const bool is_busy = !world_.next_round.empty();
  if (is_busy && !is_stalled() && lagging_.empty() && system_.cycles() - looked_at_cycle_ < cycles_between_looks) {
    run_unprompted();
    return true;
  }
  looked_at_cycle_ = system_.cycles();
  look_for_stall();
  const std::int64_t time = std::max(now(), world_.clock.now);
  if (node_ && follow_cluster()) return true;
  if (may_take(time) && !(node_ && node_->is_held_back())) {
    std::vector<Submission> submissions = take();
    std::vector<Parcel> parcels = node_ && !is_stalled() ? node_->take_parcels() : std::vector<Parcel>{};
    if (!submissions.empty() || !parcels.empty()) {
      run_round(time, std::move(submissions), std::move(parcels));
      return true;
    }
  }
  if (is_stalled() || !system_.has_work()) return false;
  // Only the whole cluster moves a virtual clock.
  if (node_ && !world_.has_real_clock) {
    if (is_busy) run_unprompted();
    return is_busy;
  }
  const std::int64_t lateness = world_.clock.deadlines.empty() ? -1 : time - world_.clock.deadlines.earliest().time;
  if (!is_busy && lateness < 0 && (world_.has_real_clock || time - lateness > horizon)) return false;
  if (is_busy ? lateness >= 0 || time - world_.clock.now >= tick : lateness > punctual) {
    run_round(time, {});
  } else {
    run_unprompted();
  }
  return true;
}

/// True if that took a round.
bool Gateway::follow_cluster() {
  node_->listen();
  if (world_.has_real_clock && has_run_dry()) node_->expect_nothing();
  const std::optional<std::int64_t> time = node_->take_tick();
  if (time) run_round(*time, {});
  return time.has_value();
}

bool Gateway::is_duplicate(Submission& submission, std::uint32_t party) {
  std::optional<UsedId> used;
  {
    const std::scoped_lock lock(unpublished_mutex_);
    if (const auto found = unpublished_.find({party, submission.input.id}); found != unpublished_.end())
      used = found->second;
  }
  if (!used)
    used = exchange_.read([&](Correspondence& letters) { return letters.find_id(party, submission.input.id); });
  if (!used) return false;
  answers_.emplace_back(
      std::move(submission.done),
      Receipt{.status = Receipt::Status::duplicate, .seq = used->seq, .conversation = used->conversation});
  return true;
}

std::vector<Submission> Gateway::take() {
  std::vector<Submission> taken;
  std::set<IdKey> ids;
  for (std::vector<Submission> all; taken.empty();) {
    all = deferred_.empty() ? exchange_.take(most_inputs_a_round) : std::exchange(deferred_, {});
    if (all.empty()) break;
    for (Submission& submission : all) {
      const auto party = exchange_.party_named(submission.input.agent);
      const bool has_id = party && !submission.input.id.empty();
      // Whether it is a retry depends on what becomes of the first one.
      if (!deferred_.empty() || (has_id && ids.contains({*party, submission.input.id}))) {
        deferred_.push_back(std::move(submission));
      } else if (!has_id || !is_duplicate(submission, *party)) {
        if (has_id) ids.emplace(*party, submission.input.id);
        if (party) recall(submission.input, *party);
        taken.push_back(std::move(submission));
      }
    }
  }
  return taken;
}

/// The runtime forgets a conversation that is over, but the party's letters do not.
void Gateway::recall(Input& input, std::uint32_t party) {
  const auto key = conversation_key(input.conversation);
  if (!key) return;
  // It may end in this very round, before the input is reached.
  input.knows_conversation = accounts_[party].agent->conversation(*key) != nullptr;
  if (input.knows_conversation && !input.receiver.empty()) return;
  const std::vector<Letter> last =
      exchange_.read([&](Correspondence& letters) { return letters.of_conversation(party, input.conversation, 1); });
  input.knows_conversation = input.knows_conversation || !last.empty();
  const Conversation* live = accounts_[party].agent->conversation(*key);
  if (input.receiver.empty() && !last.empty() && (live == nullptr || live->threads.size() == 1))
    input.receiver = peer_of(last.front());
}

void Gateway::run_unprompted() {
  system_.round();
  if (!world_.callouts.has_notes()) return;
  Arrivals notes{world_.round, world_.clock.now, false, {{.kind = Input::Kind::unprompted}}};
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
  std::vector<Input> on_record;
  for (std::size_t index = 0; index < receipts.size(); ++index) {
    Input& input = arrivals.inputs[index];
    Receipt& receipt = receipts[index];
    if (const auto party = exchange_.party_named(input.agent); party && receipt.is_accepted() && !input.id.empty()) {
      const std::scoped_lock lock(unpublished_mutex_);
      unpublished_[{*party, input.id}] =
          bag_.ids.emplace_back(UsedId{*party, input.id, receipt.seq, receipt.conversation});
    }
    if (receipt.is_on_record()) on_record.push_back(std::move(input));
    if (submissions[index].done) answers_.emplace_back(std::move(submissions[index].done), std::move(receipt));
  }
  arrivals.inputs = std::move(on_record);
  std::ranges::move(world_.callouts.take_notes(), std::back_inserter(arrivals.inputs));
  InputRow& row = rows_.emplace_back(encode(arrivals));
  row.parcels = std::move(arrivals.parcels);
  row.events = events;
  if (submissions.empty() && row.parcels.empty()) return;
  last_taken_ = submissions.size() + (node_ ? world_.cluster->take_depth() : 0);
  taken_in_round_ = world_.round;
  taken_at_ = time;
}

void Gateway::wait(std::int64_t most, const Bell* alarm) {
  if (world_.has_real_clock && !world_.clock.deadlines.empty() && !is_stalled()) {
    const std::int64_t left = std::max<std::int64_t>(world_.clock.deadlines.earliest().time - now(), 0);
    most = most < 0 ? left : std::min(most, left);
  }
  exchange_.wait(most, alarm);
}

std::optional<Stop> Gateway::give_up() {
  if (!node_) return is_stalled() ? Stop::interrupted : Stop::finished;
  if (stalled_by_ || !node_->are_all_present()) return Stop::interrupted;
  node_->expect_nothing();
  return std::nullopt;
}

bool Gateway::has_run_dry() const {
  return !system_.has_work() && std::ranges::all_of(accounts_, [](const Account& each) { return each.agent->stopped; });
}

void Gateway::finish() {
  std::vector<Submission> last(1);
  last.front().input.kind = Input::Kind::finish;
  run_round(world_.clock.now, std::move(last));
  if (node_) node_->finish();
}

void Gateway::close() {
  for (Submission& submission : std::exchange(deferred_, {})) exchange_.submit(std::move(submission));
  exchange_.close();
}

void Gateway::collect_acknowledgements() {
  std::ranges::copy(exchange_.take_acknowledgements(), std::back_inserter(bag_.acknowledgements));
}

void Gateway::hand_over(Batch& batch, Output& output) {
  collect_acknowledgements();
  batch.inputs = std::exchange(rows_, {});
  if (!bag_.empty() || !answers_.empty()) hand_over_letters(batch, output);
  if (node_) node_->hand_over(batch, output);
}

void Gateway::hand_over_letters(Batch& batch, Output& output) {
  batch.bag = std::make_shared<Postbag>(std::exchange(bag_, {}));
  output.sequel = [this, bag = batch.bag, answers = std::exchange(answers_, {})] {
    exchange_.publish(*bag);
    {
      const std::scoped_lock lock(unpublished_mutex_);
      for (const UsedId& used : bag->ids) unpublished_.erase({used.party, used.id});
    }
    for (const auto& [done, receipt] : answers) {
      if (done) done(receipt);
    }
  };
}

}  // namespace tropism
