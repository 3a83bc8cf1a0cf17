// An agent takes part in one exclusive conversation at a time.
//
// A conversation is also closed when its initiator stops, and a transcript shows that only later, as a break. So a
// second opening is charged once the first conversation's initiator has spoken again, or the log has ended.
//
// A cluster's merge may put an opening before another node's end that made way for it. So only what happened on one
// node is compared: the openings sent from it, and the first replies of its own agents.
#include <fmt/core.h>

#include "tools/audit/auditor.hpp"

namespace tropism::audit {

bool Auditor::is_ongoing(Engagement& engagement, std::int64_t now) {
  for (; !engagement.threads.empty(); engagement.threads.pop_back()) {
    Thread* thread = thread_at(engagement.threads.back());
    if (thread != nullptr && !thread->party(Role::initiator).may_have_ended(bindings_, now)) return true;
  }
  return false;
}

void Auditor::engage(const Said& said, Thread& thread) {
  const auto is_this = [&](const auto& each) {
    return each->initiator == thread.names[0] && each->conversation == thread.conversation;
  };
  std::shared_ptr<Engagement> rival;
  std::string_view busy;
  for (const std::string_view agent : {said.sender, said.receiver}) {
    if (agent != said.sender && !said.opens) continue;
    auto& all = engagements_[mix(hash_text(agent), node)];
    std::erase_if(all, [&](const auto& each) { return !is_this(each) && !is_ongoing(*each, time_of(said)); });
    if (const auto own = std::ranges::find_if(all, is_this); own != all.end()) {
      thread.engagement = *own;
    } else {
      if (!thread.engagement)
        thread.engagement = std::make_shared<Engagement>(Engagement{std::string(said.sender), thread.conversation, {}});
      // Any one is enough for a charge.
      if (all.size() > 1) all.pop_back();
      all.push_back(thread.engagement);
    }
    if (const auto other = std::ranges::find_if_not(all, is_this); other != all.end() && !rival) {
      rival = *other;
      busy = agent;
    }
  }
  if (said.opens) thread.engagement->threads.push_back(said.thread);
  thread.checked_at = rival ? std::nullopt : std::optional(node);
  if (!rival) return;
  const Protocol& protocol = *thread.past.protocol;
  Finding found = misfit(EventKind::violation, said, protocol, protocol.start(), Role::initiator);
  found.allowed.clear();
  found.reason = fmt::format("{} is exclusive, and {} is still in {}", protocol.name.text(), busy, rival->conversation);
  rival->is_rival = true;
  overlaps_.push_back(
      {said.entry, std::move(found), {std::string(said.sender), std::string(said.receiver)}, said.thread, rival});
}

void Auditor::charge_overlaps(const Engagement* rival) {
  std::erase_if(overlaps_, [&](Overlap& overlap) {
    if (rival != nullptr && overlap.rival.get() != rival) return false;
    if (rival == nullptr && overlap.entry.lacks_events) return true;
    overlap.finding.entry = &overlap.entry;
    overlap.finding.sender = overlap.names[0];
    overlap.finding.receiver = overlap.names[1];
    ++tally[EventKind::violation];
    on_finding(overlap.finding);
    return true;
  });
}

void Auditor::excuse_overlaps(std::uint64_t key, const Thread& broken) {
  std::erase_if(overlaps_,
                [&](const Overlap& overlap) { return overlap.thread == key || overlap.rival == broken.engagement; });
}

}  // namespace tropism::audit
