#include "tools/page/timeline.hpp"

#include <algorithm>
#include <utility>

namespace tropism::page {
namespace {

std::uint64_t own_seq(const Row* row) { return row->origin.seq; }

}  // namespace

Timeline::Timeline(const NodeRuns& runs, const Excerpt& excerpt)
    : runs_(runs), rows_(excerpt.rows), rows_of_(runs.nodes().size()), reaches_(runs.nodes().size()) {
  if (rows_.empty()) return;
  for (const Row& row : rows_) rows_of_[row.origin.node].push_back(&row);
  if (!runs.is_cluster()) {
    const Origin& first = rows_.front().origin;
    reaches_ = {{first.seq, first.position, rows_.back().origin.seq, rows_.back().origin.position}};
    return;
  }
  // Hearsay comes in the order in which it was taken.
  for (auto& rows : rows_of_) std::ranges::stable_sort(rows, {}, own_seq);
  find_reaches();
}

/// A node's minds matter from its last event before the page to its first one after it.
void Timeline::find_reaches() {
  Merge merge(runs_);
  while (merge.next() != nullptr && std::cmp_less_equal(merge.position(), rows_.back().position)) {
    const Origin& origin = merge.origin();
    Reach& reach = reaches_[origin.node];
    reach.last_seq = std::max(reach.last_seq, origin.seq);
    if (origin.is_hearsay()) continue;
    if (std::cmp_less(merge.position(), rows_.front().position)) reach = {origin.seq, origin.position, origin.seq};
    reach.last_position = origin.position + 1;
  }
}

void Timeline::turn_to(std::uint32_t node) {
  node_ = node;
  floor_ = 0;
  passed_ = 0;
  is_past_ = false;
}

MessageId Timeline::id_of(const Row& row) const {
  return row.origin.node == node_ ? row.origin.seq : foreign_id(row.origin.node, row.origin.seq);
}

const Row* Timeline::row_of(MessageId message) const {
  const auto& rows = rows_of_.at(is_foreign(message) ? foreign_node(message) : node_);
  const auto found = std::ranges::lower_bound(rows, seq_of(message), {}, own_seq);
  const bool is_it = found != rows.end() && own_seq(*found) == seq_of(message) && (*found)->kind == EventKind::sent;
  return is_it ? *found : nullptr;
}

void Timeline::note_reading(MessageId message) {
  if (rows_.empty()) return;
  const auto& rows = rows_of_.at(foreign_node(message));
  auto after = std::ranges::lower_bound(rows, seq_of(message), {}, own_seq);
  if (row_of(message) != nullptr) ++after;
  if (after != rows.begin()) floor_ = std::max(floor_, (*std::prev(after))->position + 1);
  is_past_ = is_past_ || seq_of(message) > reaches_[foreign_node(message)].last_seq;
  if (is_past_) floor_ = rows_.back().position + 1;
}

std::int64_t Timeline::position_of(std::uint64_t events, std::int64_t time) {
  if (!runs_.is_cluster()) return static_cast<std::int64_t>(events);
  for (time += runs_.nodes()[node_].time_offset; passed_ < rows_.size() && rows_[passed_].time < time; ++passed_)
    floor_ = std::max(floor_, rows_[passed_].position + 1);
  const auto& own = rows_of_[node_];
  const auto next = std::ranges::partition_point(
      own, [&](const Row* row) { return !row->origin.is_hearsay() && row->origin.position < events; });
  if (next != own.begin()) floor_ = std::max(floor_, (*std::prev(next))->position + 1);
  return next == own.end() ? floor_ : std::min(floor_, (*next)->position);
}

}  // namespace tropism::page
