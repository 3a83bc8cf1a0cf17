#include "outside/cluster/known_nodes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tropism {
namespace {

constexpr auto reminder_interval = std::chrono::seconds(30);

}  // namespace

KnownNodes::KnownNodes(Placement its_placement, NodeStatus its_own, std::vector<Parcel> outbox,
                       std::function<void(std::string_view)> report)
    : placement(std::move(its_placement)),
      own(std::move(its_own)),
      report_(std::move(report)),
      known_(own),
      last_reports_(placement.nodes.size()) {
  for (std::uint32_t node = 0; node < placement.nodes.size(); ++node)
    peers.emplace_back(placement.self, node, own.channels.at(node));
  for (Parcel& parcel : outbox) {
    Peer& peer = peers.at(parcel.node);
    peer.add(std::make_shared<Parcel>(std::move(parcel)));
  }
}

void KnownNodes::meet(const NodeStatus& other, Arrival arrival) const {
  if (const std::string why = conflict(placement, known_, other); !why.empty() && must_yield(known_, other, arrival))
    throw InputError(fmt::format("cluster {} refuses node {}: {}", placement.cluster, own.node, why));
}

bool KnownNodes::hear(NodeStatus other, std::optional<Instant> now) {
  if (const std::string why = conflict(placement, known_, other); !why.empty()) {
    if (!now || other.has_finished || other.is_leaving) return false;
    meet(other, Arrival::reconnected);
    if (std::exchange(last_conflict_, why) != why) report_("ignoring a stranger in the cluster: " + why);
    return false;
  }
  const auto node = static_cast<std::size_t>(std::ranges::find(placement.nodes, other.node) - placement.nodes.begin());
  if (node == peers.size() || other.channels[node].identity != other.identity) return false;
  Peer& peer = peers[node];
  // A status that the server has kept may be older than one that has been heard. Or it tells of an end that was missed.
  if (!now && peer.heard_at && other.ticks <= peer.status()->ticks) return false;
  const bool is_new = !peer.heard_at || peer.status()->session != other.session;
  known_.channels[node].identity = other.identity;
  if (!peer.hear(std::make_shared<NodeStatus>(std::move(other)), own.channels[node])) {
    throw InputError(fmt::format(
        "cluster {} refuses node {}: node {} has had dealings with it that this database lacks; is it an old copy?",
        placement.cluster, own.node, placement.nodes[node]));
  }
  // The peer must know what can no longer be sent again, though this node may have nothing more to commit.
  own.channels[node].delivered = peer.delivered();
  if (now) peer.heard_at = now;
  return is_new;
}

void KnownNodes::commit(const NodeStatus& status, std::span<const std::shared_ptr<const Parcel>> sealed) {
  const auto [session, waits_for] = std::pair(own.session, own.waits_for);
  own = status;
  own.session = session;
  own.waits_for = waits_for;
  for (std::size_t node = 0; node < peers.size(); ++node) own.channels[node].delivered = peers[node].delivered();
  for (const auto& parcel : sealed) peers[parcel->node].add(parcel);
}

bool KnownNodes::leads_back(std::uint32_t node, Instant now) const {
  for (std::size_t steps = 0; steps < peers.size() && node < peers.size() && peers[node].is_present(now); ++steps) {
    node = static_cast<std::uint32_t>(peers[node].status()->waits_for);
    if (node == placement.self) return true;
  }
  return false;
}

/// Nodes that wait for one another in a circle must all go on, or none ever would.
bool KnownNodes::weigh_backlog(Instant now) {
  own.waits_for = -1;
  for (std::uint32_t node = 0; node < peers.size(); ++node) {
    if (peers[node].waiting_bytes() < Peer::window) continue;
    own.waits_for = node;
    if (!leads_back(node, now)) return true;
  }
  return false;
}

std::string KnownNodes::describe(std::uint32_t node, Condition condition, Instant now) const {
  const Peer& peer = peers[node];
  const std::string& name = placement.nodes[node];
  if (condition == Condition::well) return fmt::format("node {} is here", name);
  std::string why = "is slow";
  if (condition == Condition::absent && !peer.heard_at) {
    why = identity_of(node) == 0 ? "has not joined yet" : "is absent";
  } else if (condition == Condition::absent) {
    why = peer.status()->is_leaving
              ? "has stopped"
              : fmt::format("has been silent for {}s", (now - *peer.heard_at) / std::chrono::seconds(1));
  }
  std::string line = fmt::format("waiting for node {}, which {}", name, why);
  if (peer.waiting_bytes() > 0)
    line += fmt::format("; {} kB of mail is kept for it", (peer.waiting_bytes() + 999) / 1000);
  if (peer.waiting_bytes() >= Peer::window) line += ", which is the limit, so this node is held back";
  return line;
}

void KnownNodes::report_changes(Instant now) {
  if (own.has_finished || now - connected_at_ < Peer::longest_silence / 2) return;
  for (std::uint32_t node = 0; node < peers.size(); ++node) {
    const Peer& peer = peers[node];
    LastReport& last = last_reports_[node];
    // One that finished when this node last did has to be resumed too.
    const bool is_done = peer.status() && peer.status()->has_finished && peer.status()->ticks > own.ticks;
    if (node == placement.self || is_done) continue;
    const bool is_full = peer.waiting_bytes() >= Peer::window;
    if (peer.waiting_bytes() < Peer::window / 2) last.kept_up_at = now;
    const bool was_told_lately = last.condition != Condition::well && now - last.at < reminder_interval;
    if (!peer.is_present(now)) {
      if (was_told_lately && last.condition == Condition::absent && (last.was_full || !is_full)) continue;
      last.condition = Condition::absent;
    } else if (last.condition == Condition::absent) {
      last.condition = Condition::well;
      last.kept_up_at = now;
    } else if (is_full && !was_told_lately && now - last.kept_up_at > Peer::longest_silence) {
      last.condition = Condition::slow;
    } else {
      continue;
    }
    last.at = now;
    last.was_full = is_full;
    report_(describe(node, last.condition, now));
  }
}

void KnownNodes::start_again(Instant now) {
  connected_at_ = now;
  for (Peer& peer : peers) peer.start_again(now);
  for (LastReport& last : last_reports_) last.kept_up_at = now;
}

bool KnownNodes::are_all_present(Instant now) const {
  return std::ranges::count_if(peers, [&](const Peer& peer) { return peer.is_present(now); }) + 1 == std::ssize(peers);
}

std::vector<std::string> KnownNodes::unfinished() const {
  std::vector<std::string> names;
  for (std::size_t node = 0; node < peers.size(); ++node) {
    const auto& status = peers[node].status();
    if (node != placement.self && (!status || status->ticks < own.ticks)) names.push_back(placement.nodes[node]);
  }
  return names;
}

}  // namespace tropism
