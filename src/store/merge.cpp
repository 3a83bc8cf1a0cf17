#include "store/merge.hpp"

#include <utility>

namespace tropism {

/// One node's events, and between them the parcels that it took.
struct Merge::Lane {
  struct Taking {
    std::uint32_t sender;
    std::uint64_t number;
    std::uint64_t events;
    std::uint64_t sender_events;
    std::int64_t time;
  };

  Lane(const NodeRun& its_run, std::uint32_t its_node, const EventRange& range)
      : run(its_run), node(its_node), events(*run.archive, range), event(events.next()) {
    if (!run.archive->is_node()) return;
    inbox.emplace(run.archive->database(),
                  "SELECT node, number, events, sender_events, (SELECT time FROM inputs WHERE round = i.round), bytes "
                  "FROM inbox AS i ORDER BY round, node, number");
    next_parcel();
  }

  void next_parcel() {
    Statement& row = inbox.value();
    has_parcel = row.step();
    if (!has_parcel) return;
    if (row.count(0) >= run.channels.size() || row.count(0) == node)
      run.archive->database().damaged("its inbox has a parcel from no other node");
    parcel = {static_cast<std::uint32_t>(row.count(0)), row.count(1), row.count(2), row.count(3),
              row.integer(4) + run.time_offset};
  }

  [[nodiscard]] std::uint64_t position() const {
    return event != nullptr ? events.position() : run.archive->progress().events;
  }
  [[nodiscard]] bool is_taking() const { return has_parcel && (event == nullptr || parcel.events <= position()); }
  [[nodiscard]] bool is_done() const { return event == nullptr && !has_parcel; }
  [[nodiscard]] std::int64_t time() const { return is_taking() ? parcel.time : event->time + run.time_offset; }

  const NodeRun& run;
  std::uint32_t node;
  EventCursor events;
  const Event* event;
  std::optional<Statement> inbox;
  Taking parcel{};
  bool has_parcel = false;
  bool is_waiting = false;
};

Merge::Merge(const NodeRuns& runs, const EventRange& range) : is_cluster_(runs.is_cluster()) {
  for (const NodeRun& run : runs.nodes()) {
    const auto node = static_cast<std::uint32_t>(lanes_.size());
    lanes_.push_back(run.archive == nullptr ? nullptr
                                            : std::make_unique<Lane>(run, node, is_cluster_ ? EventRange{} : range));
  }
}

Merge::~Merge() = default;

const Event* Merge::next() {
  if (Lane* spent = std::exchange(spent_, nullptr)) spent->event = spent->events.next();
  while (next_hearsay_ == hearsay_.size()) {
    Lane* lane = earliest();
    if (lane == nullptr) return nullptr;
    // Only a damaged inbox can have every node wait for another.
    if (Lane* first = first_to_move(*lane)) lane = first;
    if (lane->is_taking()) {
      take_parcel(*lane);
      continue;
    }
    spent_ = lane;
    origin_ = {lane->node, lane->event->seq, lane->node, lane->position()};
    return is_cluster_ ? renumbered(*lane->event, lane->time()) : lane->event;
  }
  const Carried& message = hearsay_[next_hearsay_++];
  origin_.seq = message.seq;
  origin_.opens = message.opens;
  return renumbered(message.event(), heard_at_);
}

Merge::Lane* Merge::earliest() {
  Lane* found = nullptr;
  for (const auto& lane : lanes_) {
    if (lane && !lane->is_done() && (found == nullptr || lane->time() < found->time())) found = lane.get();
  }
  return found;
}

/// The lane itself, or the one that it waits for in the end. Null if that leads back to a lane that is waiting.
Merge::Lane* Merge::first_to_move(Lane& lane) {
  Lane* sender = lane.is_taking() ? lanes_[lane.parcel.sender].get() : nullptr;
  if (sender == nullptr) return &lane;
  const bool must_wait = sender->event != nullptr && sender->position() < lane.parcel.sender_events;
  // A node can pass word on with no event of its own, as the arbiter does. So what it took meanwhile goes first, if it
  // can.
  const bool may_be_relayed =
      sender->position() == lane.parcel.sender_events && sender->is_taking() && sender->parcel.time <= lane.parcel.time;
  if (!must_wait && !may_be_relayed) return &lane;
  lane.is_waiting = true;
  Lane* first = sender->is_waiting ? nullptr : first_to_move(*sender);
  lane.is_waiting = false;
  return first != nullptr || must_wait ? first : &lane;
}

void Merge::take_parcel(Lane& lane) {
  const Lane* sender = lanes_[lane.parcel.sender].get();
  if (sender == nullptr || (!sender->run.has_finished() && lane.parcel.number > sender->run.channels[lane.node].sent)) {
    hearsay_ = parcels_.messages_in(lane.inbox.value().bytes(5), lane.run.archive->database());
    next_hearsay_ = 0;
    heard_at_ = lane.parcel.time;
    origin_ = {lane.parcel.sender, 0, lane.node, lane.parcel.events};
  }
  lane.next_parcel();
}

const Event* Merge::renumbered(const Event& event, std::int64_t time) {
  ++events_;
  if (event.kind == EventKind::sent) ++messages_;
  event_ = event;
  event_.seq = messages_;
  event_.time = time;
  return &event_;
}

}  // namespace tropism
