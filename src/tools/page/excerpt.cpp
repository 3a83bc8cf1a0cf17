#include "tools/page/excerpt.hpp"

#include <algorithm>

namespace tropism::page {
namespace {

/// A run can print without end, so the other events have a limit too.
constexpr std::uint64_t fewest_other_events = 10'000;

std::int64_t number_in(NameTable& table, std::string_view name) {
  return name.empty() ? none : std::int64_t{table.number(name)};
}

}  // namespace

Excerpt::Excerpt(const NodeRuns& runs, const Request& request) {
  const auto& wanted = request.conversations;
  Merge cursor(runs, {.from_seq = request.selection.from, .conversation = wanted.size() == 1 ? *wanted.begin() : ""});
  std::uint64_t last_seq = 0;
  while (const Event* event = cursor.next()) {
    last_seq = event->seq;
    if (event->seq > request.selection.to) break;
    if (!request.selection.has(*event) || !(wanted.empty() || wanted.contains(event->conversation))) continue;
    const bool is_message = event->kind == EventKind::sent;
    is_cut = is_message ? messages == request.most_messages
                        : rows.size() - messages == std::max(request.most_messages, fewest_other_events);
    if (is_cut) break;
    if (is_message) ++messages;
    rows.push_back({event->kind, static_cast<std::int64_t>(cursor.position()), static_cast<std::int64_t>(event->seq),
                    event->time, number_in(conversations, event->conversation), number_in(agents, event->agent),
                    number_in(agents, event->sender), number_in(agents, event->receiver),
                    texts.number(event->performative), texts.number(event->content), texts.number(event->state),
                    texts.number(event->text), cursor.origin()});
  }
  const auto is_whole = [](const NodeRun& node) { return node.has_finished() && !node.is_pruned(); };
  if (!runs.is_cluster() || std::ranges::all_of(runs.nodes(), is_whole)) {
    last_seq = 0;
    for (const NodeRun& node : runs.nodes()) last_seq += node.archive->progress().messages;
  } else {
    while (const Event* event = cursor.next()) last_seq = event->seq;
  }
  messages_left_out = last_seq - messages;
}

}  // namespace tropism::page
