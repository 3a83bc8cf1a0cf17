#include "outside/cluster/courier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace tropism {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;

constexpr auto heartbeat = 500ms;
constexpr auto look_interval = 100ms;
/// A script may start the server and the nodes at once.
constexpr auto longest_first_wait = 3s;
/// Servers that have just started are silent until they have elected their leaders.
constexpr int least_tries = 5;
/// A good JWT is now and then refused at the first try.
constexpr int most_refusals = 3;
constexpr auto longest_farewell = 10s;
/// Every node reads every status, and a status grows with the cluster.
constexpr auto status_gap_a_pair = 10us;

}  // namespace

std::uint64_t random_identity() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>(1, INT64_MAX)(source);
}

Courier::Courier(const Program& program, NodeState state, std::vector<Parcel> outbox, Secrets secrets,
                 std::function<void(std::string_view)> report)
    : first_state_(std::move(state)),
      secrets_(std::move(secrets)),
      report_(std::move(report)),
      known_nodes_(program.placement.value(), status_of(program, first_state_), std::move(outbox), report_) {
  prefix_ = "tropism." + known_nodes_.placement.cluster;
  stream_ = "tropism-" + known_nodes_.placement.cluster;
  is_held_back_ = known_nodes_.weigh_backlog(SteadyClock::now());
}

Courier::~Courier() { close(); }

void Courier::close() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
  bus_.reset();
  release_client();
}

/// The identity in it keeps two runs of one name apart.
std::string Courier::subject(std::string_view kind, std::uint32_t node) const {
  return fmt::format("{}.{}.{}.{:016x}", prefix_, kind, known_nodes_.placement.nodes[node],
                     known_nodes_.identity_of(node));
}

void Courier::join(Arrival arrival) {
  int refusals = 0;
  int tries = 0;
  for (const Instant began = SteadyClock::now(); !bus_;) {
    try {
      open(arrival);
    } catch (const NetworkError& error) {
      const bool may_be_electing = std::exchange(bus_, nullptr) != nullptr && ++tries < least_tries;
      const bool is_late =
          arrival == Arrival::new_run && !may_be_electing && SteadyClock::now() - began > longest_first_wait;
      if (arrival == Arrival::finished || (error.is_lasting ? ++refusals == most_refusals : is_late))
        throw NetworkError(fmt::format("cannot use NATS at {}: {}", first_state_.server.url, error.what()));
      if (arrival == Arrival::resumed && !error.is_lasting) {
        lose(error);
        break;
      }
      std::this_thread::sleep_for(look_interval);
    }
  }
  thread_ = std::thread([this] { work(); });
}

void Courier::call(const std::string& name, Arrival arrival) {
  const std::optional<std::string> answer = bus_->ask(name);
  if (!answer) return;
  const std::optional<NodeStatus> other = read_status(*answer);
  const std::scoped_lock lock(mutex_);
  if (other) return known_nodes_.meet(*other, arrival);
  if (arrival == Arrival::new_run)
    throw InputError(fmt::format("another version of Tropism is using cluster {}", known_nodes_.placement.cluster));
}

void Courier::open(Arrival arrival) {
  const Placement& placement = known_nodes_.placement;
  const std::string& name = placement.nodes[placement.self];
  bus_ = connect(first_state_.server, secrets_, fmt::format("{}.{}", prefix_, name));
  bus_->provide(stream_ + "-post", prefix_ + ".post.>", Bus::Keeping::until_consumed);
  bus_->provide(stream_ + "-kept", prefix_ + ".kept.>", Bus::Keeping::last_of_subject);

  // It answers before it calls, so of two that start at once, one at least hears of the other.
  for (const std::string& each : {fmt::format("{}.call.{}", prefix_, name), prefix_ + ".call"}) {
    bus_->subscribe(each, [this](auto /*subject*/, auto /*data*/) {
      const std::scoped_lock lock(mutex_);
      return to_json(known_nodes_.own);
    });
    call(each, arrival);
  }

  std::vector<std::string> kept;
  Lock lock(mutex_);
  known_nodes_.own.session = random_identity();
  known_nodes_.start_again(SteadyClock::now());
  has_seen_double_ = false;
  const std::string inbox = subject("post", placement.self) + ".>";
  const std::string consumer = fmt::format("{}-{:016x}", name, known_nodes_.own.identity);
  for (std::uint32_t node = 0; node < placement.nodes.size(); ++node) {
    if (node != placement.self && known_nodes_.identity_of(node) != 0) kept.push_back(subject("kept", node));
  }
  lock.unlock();

  bus_->subscribe(prefix_ + ".status.>", [this](auto /*subject*/, auto json) { return hear_status(json, true); });
  for (const std::string& each : kept) {
    if (const auto status = bus_->last(stream_ + "-kept", each)) hear_status(*status, false);
  }
  bus_->consume(stream_ + "-post", consumer, inbox, [this](auto to, auto frame) { return hear_frame(to, frame); });
  bus_->check();
  lock.lock();
  if (refusal_) std::rethrow_exception(refusal_);
}

std::string Courier::hear_status(std::string_view json, bool is_live) {
  std::optional<NodeStatus> status = read_status(json);
  if (!status) return {};
  const Instant now = SteadyClock::now();
  const std::scoped_lock lock(mutex_);
  // It may be a last word of the process before this one. A call will tell.
  if (status->identity == known_nodes_.own.identity) {
    has_seen_double_ = !status->is_leaving;
    return {};
  }
  try {
    // A node that has just connected should not have to wait for a heartbeat.
    if (known_nodes_.hear(std::move(*status), is_live ? std::optional(now) : std::nullopt)) is_status_due_ = true;
  } catch (const InputError&) {
    refusal_ = std::current_exception();
  }
  has_statuses_ = true;
  note_news(now);
  if (wake_) wake_();
  return {};
}

std::string Courier::hear_frame(std::string_view to, std::string_view frame) {
  const std::string_view sender = to.substr(to.rfind('.') + 1);
  const std::scoped_lock lock(mutex_);
  const std::vector<std::string>& nodes = known_nodes_.placement.nodes;
  const auto node = static_cast<std::uint32_t>(std::ranges::find(nodes, sender) - nodes.begin());
  if (node < nodes.size() && known_nodes_.peers[node].receive(frame, SteadyClock::now()) && wake_) wake_();
  return {};
}

void Courier::note_news(Instant now) {
  const std::int64_t waited_for = known_nodes_.own.waits_for;
  if (const bool is_held = known_nodes_.weigh_backlog(now); is_held_back_.exchange(is_held) != is_held && wake_)
    wake_();
  is_status_due_ = is_status_due_ || waited_for != known_nodes_.own.waits_for;
  has_work_ = true;
  changed_.notify_all();
}

void Courier::on_news(std::function<void()> wake) {
  const std::scoped_lock lock(mutex_);
  wake_ = std::move(wake);
}

void Courier::commit(const NodeStatus& status, std::span<const std::shared_ptr<const Parcel>> sealed) {
  const std::scoped_lock lock(mutex_);
  known_nodes_.commit(status, sealed);
  has_committed_ = is_status_due_ = true;
  note_news(SteadyClock::now());
}

void Courier::work() {
  for (Lock lock(mutex_); !refusal_; lock.lock()) {
    if (!bus_ && changed_.wait_for(lock, 2 * look_interval, [&] { return is_closing_; })) return;
    lock.unlock();
    try {
      if (!bus_) open(Arrival::reconnected);
      return serve();
    } catch (const NetworkError& error) {
      bus_.reset();
      lose(error);
    } catch (const std::exception&) {
      const std::scoped_lock failing(mutex_);
      refusal_ = std::current_exception();
      has_statuses_ = true;
      if (wake_) wake_();
    }
  }
}

void Courier::lose(const NetworkError& error) {
  if (std::exchange(last_trouble_, error.what()) != error.what())
    report_(fmt::format("waiting for NATS at {}: {}", first_state_.server.url, error.what()));
}

/// Returns when the node leaves or is refused.
void Courier::serve() {
  const auto nodes = std::ssize(known_nodes_.peers);
  const Instant opened = SteadyClock::now();
  Instant told{};
  Instant kept{};
  bool is_kept_stale = true;
  for (Lock lock(mutex_); !refusal_;) {
    const Instant now = SteadyClock::now();
    const bool is_last = is_closing_;
    has_work_ = false;
    if (has_seen_double_) throw NetworkError("another process seems to be this node");
    if (std::ranges::any_of(known_nodes_.peers, [&](Peer& peer) { return peer.is_overdue(now); }))
      throw NetworkError("mail for this node does not arrive");
    if (!last_trouble_.empty() && now - opened >= look_interval) {
      report_("NATS is back");
      last_trouble_.clear();
    }
    known_nodes_.report_changes(now);
    send_parcels(lock);
    const Instant latest = told + heartbeat;
    const Instant earliest = std::min<Instant>(told + (status_gap_a_pair * nodes * nodes), latest);
    if (has_committed_ && (is_last || now >= (is_status_due_ ? earliest : latest))) {
      is_kept_stale = std::exchange(is_status_due_, false) || is_kept_stale;
      const bool keeps = is_last || known_nodes_.own.has_finished || (is_kept_stale && now - kept >= heartbeat);
      if (keeps) std::tie(kept, is_kept_stale) = std::pair(now, false);
      told = now;
      send_status(lock, keeps);
    }
    if (is_last) {
      lock.unlock();
      return bus_->flush();
    }
    const Instant next =
        is_status_due_ && has_committed_ ? std::min(earliest, now + look_interval) : now + look_interval;
    changed_.wait_until(lock, next, [&] { return has_work_ || is_closing_; });
  }
}

void Courier::send_parcels(Lock& lock) {
  std::vector<std::pair<std::string, std::shared_ptr<const Parcel>>> due;
  for (std::uint32_t node = 0; has_committed_ && node < known_nodes_.peers.size(); ++node) {
    for (auto& parcel : known_nodes_.peers[node].take_due())
      due.emplace_back(fmt::format("{}.{}", subject("post", node), known_nodes_.own.node), std::move(parcel));
  }
  lock.unlock();
  bus_->check();
  for (const auto& [to, parcel] : due) {
    for (const std::string& frame : frames_of(*parcel, bus_->most_bytes())) bus_->store(to, frame);
  }
  lock.lock();
}

/// What the server keeps lets a node that comes back learn where the others stood, even if they have gone.
void Courier::send_status(Lock& lock, bool is_kept) {
  known_nodes_.own.is_leaving = is_closing_;
  const std::string json = to_json(known_nodes_.own);
  const std::string live = subject("status", known_nodes_.placement.self);
  const std::string kept = subject("kept", known_nodes_.placement.self);
  lock.unlock();
  if (is_kept) bus_->store(kept, json);
  bus_->publish(live, json);
  lock.lock();
}

void Courier::leave(const std::atomic<bool>* interrupted) {
  Lock lock(mutex_);
  for (const Instant end = SteadyClock::now() + longest_farewell;
       known_nodes_.own.has_finished && !known_nodes_.unfinished().empty() && !refusal_ && SteadyClock::now() < end &&
       (interrupted == nullptr || !*interrupted);)
    changed_.wait_for(lock, look_interval);
  if (const std::vector<std::string> nodes = known_nodes_.unfinished();
      known_nodes_.own.has_finished && !nodes.empty()) {
    report_(fmt::format("the run is over, but {} may not know that; if a node keeps waiting, resume this one again",
                        fmt::join(nodes, ", ")));
  }
  lock.unlock();
  close();
}

std::optional<Statuses> Courier::take_statuses() {
  if (!has_statuses_.exchange(false)) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  if (refusal_) std::rethrow_exception(refusal_);
  Statuses statuses;
  std::ranges::transform(known_nodes_.peers, std::back_inserter(statuses), &Peer::status);
  return statuses;
}

std::vector<Parcel> Courier::take_parcels(std::size_t most_bytes, std::uint64_t ticks) {
  std::vector<Parcel> parcels;
  const std::scoped_lock lock(mutex_);
  for (Peer& peer : known_nodes_.peers) {
    for (std::size_t bytes = 0; !peer.inbox.empty() && bytes < most_bytes && peer.inbox.front().ticks <= ticks;
         peer.inbox.pop_front())
      bytes += parcels.emplace_back(std::move(peer.inbox.front())).bytes.size();
  }
  return parcels;
}

bool Courier::are_all_present() {
  const std::scoped_lock lock(mutex_);
  return known_nodes_.are_all_present(SteadyClock::now());
}

}  // namespace tropism
