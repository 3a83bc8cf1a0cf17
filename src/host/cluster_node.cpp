#include "host/cluster_node.hpp"

#include <algorithm>

namespace tropism {
namespace {

/// From each node. The rest waits as bytes, which take a fraction of the room of mail.
constexpr std::size_t most_bytes_a_round = std::size_t{256} << 10U;

}  // namespace

ClusterNode::ClusterNode(World& world, Courier& courier, std::function<void()> wake)
    : world_(world),
      site_(dynamic_cast<ClusterSite&>(*world.site)),
      courier_(courier),
      self_(world.program.placement.value().self),
      state_(courier.first_state()),
      statuses_(state_.channels.size()) {
  statuses_[self_] = std::make_shared<NodeStatus>(status_of(world.program, state_));
  // What was packed while the stored rounds were run again is in the outbox already.
  site_.parcels.seal();
  site_.parcels.keeps_parcels = true;
  courier.on_news(std::move(wake));
}

ClusterNode::~ClusterNode() { courier_.on_news({}); }

void ClusterNode::listen() {
  std::optional<Statuses> statuses = courier_.take_statuses();
  if (!statuses) return;
  for (std::size_t node = 0; node < statuses_.size(); ++node) {
    if (!(*statuses)[node]) continue;
    const NodeStatus& status = *(statuses_[node] = std::move((*statuses)[node]));
    Channel& channel = state_.channels[node];
    has_changed_ = std::exchange(channel.identity, status.identity) == 0 || has_changed_;
    channel.delivered = std::max(channel.delivered, status.channels[self_].taken);
  }
}

const NodeStatus* ClusterNode::forerunner() const {
  const auto found =
      std::ranges::find_if(statuses_, [&](const auto& each) { return each && each->ticks > state_.ticks; });
  return found == statuses_.end() ? nullptr : found->get();
}

std::optional<std::int64_t> ClusterNode::next_moment() const {
  if (has_news() || !is_quiescent(statuses_)) return std::nullopt;
  std::int64_t earliest = -1;
  for (const auto& status : statuses_) {
    if (status->deadline >= 0 && (earliest < 0 || status->deadline < earliest)) earliest = status->deadline;
  }
  return earliest;
}

std::optional<std::int64_t> ClusterNode::next_tick() const {
  const NodeStatus* ahead = forerunner();
  if (ahead != nullptr && ahead->has_finished) return std::nullopt;
  const std::int64_t time = ahead != nullptr ? ahead->time : next_moment().value_or(-1);
  if (time < 0) return std::nullopt;
  return world_.clock.is_real ? world_.clock.now : time;
}

std::optional<std::int64_t> ClusterNode::take_tick() {
  const std::optional<std::int64_t> time = next_tick();
  if (!time) return std::nullopt;
  const NodeStatus* ahead = forerunner();
  state_.ticks = ahead != nullptr ? ahead->ticks : state_.ticks + 1;
  has_changed_ = true;
  return time;
}

std::vector<Parcel> ClusterNode::take_parcels() {
  // One from a later tick waits for the status behind it, which moves the clock first.
  std::vector<Parcel> parcels = courier_.take_parcels(most_bytes_a_round, state_.ticks);
  for (const Parcel& parcel : parcels) {
    Channel& channel = state_.channels[parcel.node];
    channel.taken = parcel.number;
    channel.taken_sum = parcel.checksum();
    has_changed_ = true;
  }
  return parcels;
}

bool ClusterNode::is_at_rest() const {
  return !has_finished_ && world_.next_round.empty() && (!world_.clock.is_real || resting_round_ == world_.round);
}

bool ClusterNode::is_over() const {
  const NodeStatus* ahead = forerunner();
  return ahead != nullptr ? ahead->has_finished : next_moment().value_or(0) < 0;
}

void ClusterNode::finish() {
  ++state_.ticks;
  has_changed_ = has_finished_ = true;
}

bool ClusterNode::has_news() const {
  return has_changed_ || site_.parcels.has_parcels() || is_at_rest() != statuses_[self_]->is_at_rest;
}

void ClusterNode::hand_over(Batch& batch, Output& output) {
  std::vector<std::shared_ptr<const Parcel>> sealed;
  for (Parcel& parcel : site_.parcels.take()) {
    Channel& channel = state_.channels[parcel.node];
    parcel.number = ++channel.sent;
    parcel.previous = channel.sent_sum;
    parcel.ticks = state_.ticks;
    parcel.events = world_.recorder.tally.events();
    channel.sent_sum = parcel.checksum();
    sealed.push_back(std::make_shared<Parcel>(std::move(parcel)));
  }
  auto status = std::make_shared<NodeStatus>(*statuses_[self_]);
  status->channels = state_.channels;
  status->ticks = state_.ticks;
  status->time = world_.clock.now;
  status->is_at_rest = is_at_rest();
  Deadlines& deadlines = world_.clock.deadlines;
  status->deadline = world_.clock.is_real || deadlines.empty() ? -1 : deadlines.earliest().time;
  status->has_finished = has_finished_;
  statuses_[self_] = status;
  has_changed_ = false;

  batch.node = NodeChange{state_, sealed};
  output.sequel = [earlier = std::move(output.sequel), &courier = courier_, status, sealed = std::move(sealed)] {
    courier.commit(*status, sealed);
    if (earlier) earlier();
  };
}

void repeat_end(const World& world, Courier& courier, const std::atomic<bool>* interrupted) {
  NodeStatus status = status_of(world.program, courier.first_state());
  status.time = world.clock.now;
  status.has_finished = true;
  courier.commit(status, {});
  try {
    courier.join(Arrival::finished);
  } catch (const std::runtime_error&) {
    // The server may be long gone, or the name in use by another run. This one is whole in any case.
    return;
  }
  courier.leave(interrupted);
}

}  // namespace tropism
