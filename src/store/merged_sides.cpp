// A node stores its sides in the order they ended, but not when. So the merged events are watched for the one that
// brings each thread to its side's last state.
#include "store/merged_sides.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "store/ended_sides.hpp"
#include "store/merge.hpp"

namespace tropism {
namespace {

using Visit = std::function<void(const Side&)>;

std::uint64_t key_of_end(std::string_view conversation, std::string_view agent, std::string_view peer,
                         std::string_view state) {
  return mix(mix(mix(hash_text(conversation), hash_text(agent)), hash_text(peer)), hash_text(state));
}

/// The next so many of one node's ended sides.
class Endings {
 public:
  Endings(Archive& archive, const Visit& visit) : cursor_(archive), visit_(visit) { fill(); }

  /// If the node's own event ends a side, all that come before it have ended too.
  void note(std::uint64_t key, bool is_own) {
    const auto found = places_.find(key);
    if (found == places_.end()) return;
    const std::uint64_t place = found->second;
    waiting_[place - given_].is_due = true;
    while (!waiting_.empty() && (waiting_.front().is_due || (is_own && given_ < place))) give();
  }

  void finish() {
    while (!waiting_.empty()) give();
  }

 private:
  static constexpr std::size_t window = 1U << 15U;

  struct Waiting {
    Side side;
    std::array<std::string, 5> texts{};
    std::uint64_t key = 0;
    bool is_due = false;
  };

  void fill() {
    while (waiting_.size() < window) {
      const Side* side = cursor_.next();
      if (side == nullptr) return;
      Waiting& kept = waiting_.emplace_back(Waiting{*side});
      std::size_t index = 0;
      for (const auto member : {&Side::conversation, &Side::agent, &Side::peer, &Side::protocol, &Side::state})
        kept.side.*member = kept.texts.at(index++) = side->*member;
      kept.key = key_of_end(side->conversation, side->agent, side->peer, side->state);
      places_[kept.key] = given_ + waiting_.size() - 1;
    }
  }

  void give() {
    visit_(waiting_.front().side);
    places_.erase(waiting_.front().key);
    waiting_.pop_front();
    ++given_;
    fill();
  }

  EndedSideCursor cursor_;
  const Visit& visit_;
  std::deque<Waiting> waiting_;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> places_;
  std::uint64_t given_ = 0;
};

void for_each_ended_side(NodeRuns& runs, const Visit& visit) {
  std::vector<std::unique_ptr<Endings>> endings;
  for (const NodeRun& node : runs.nodes())
    endings.push_back(node.archive == nullptr ? nullptr : std::make_unique<Endings>(*node.archive, visit));
  Merge merge(runs);
  while (const Event* event = merge.next()) {
    const auto note = [&](std::string_view agent, std::string_view peer, bool is_own) {
      if (Endings* home = endings[runs.home_of(agent)].get())
        home->note(key_of_end(event->conversation, agent, peer, event->state), is_own);
    };
    if (event->state.empty()) continue;
    if (event->kind == EventKind::sent) {
      note(event->sender, event->receiver, true);
      note(event->receiver, event->sender, false);
    } else {
      note(event->agent, event->sender, true);
    }
  }
  for (const auto& each : endings) {
    if (each) each->finish();
  }
}

}  // namespace

void for_each_side(NodeRuns& runs, bool only_open, const Visit& visit) {
  const auto is_given = [](const NodeRun& node) { return node.archive != nullptr; };
  for (const NodeRun& node : runs.nodes()) {
    if (is_given(node)) node.archive->require_whole_sides(only_open);
  }
  if (std::ranges::count_if(runs.nodes(), is_given) == 1) return runs.first().for_each_side(only_open, visit);
  if (!only_open) for_each_ended_side(runs, visit);
  for (const NodeRun& node : runs.nodes()) {
    if (is_given(node)) node.archive->for_each_side(true, visit);
  }
}

}  // namespace tropism
