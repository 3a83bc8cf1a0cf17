#include "tools/history/causes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tools/history/evidence.hpp"
#include "tools/history/message_id.hpp"
#include "tools/history/moment.hpp"

namespace tropism {
namespace {

/// Also notes which intention was being executed at each event.
struct Witness final : Chronicle {
  void executing(const Agent& agent, const Intention& intention) override {
    Chronicle::executing(agent, intention);
    executed[rerun->events()] = {agent.index, intention.id};
  }

  const Rerun* rerun = nullptr;
  /// The last to begin after so many events.
  std::map<std::uint64_t, Stamp> executed;
};

/// The run from one snapshot to the next, run again only as far as it is asked about.
struct Stretch {
  Stretch(Archive& archive, const Progress& start)
      : rerun(archive, start, &chronicle, nullptr, [&](System& made) { chronicle.world = made.view(); }) {
    chronicle.rerun = &rerun;
  }

  [[nodiscard]] std::uint64_t clock_of(std::uint32_t agent) const {
    return agent < chronicle.world->agents().size() ? chronicle.world->agents()[agent]->clock : 0;
  }

  Witness chronicle;
  Rerun rerun;
};

class Detective final : Evidence {
 public:
  Detective(Archive& archive, bool is_dated)
      : archive_(archive), is_dated_(is_dated), runs_(archive), starts_(archive.snapshots()) {
    if (archive.horizon().events == 0) starts_.insert(starts_.begin(), Progress{});
  }

  Chain follow(Lead lead, std::uint64_t depth) {
    // A loop of actions can be long with no message in it.
    const std::uint64_t links_a_message = is_dated_ ? 1 : 20;
    for (std::uint64_t messages = 0; lead.seq != 0 || lead.stamp;) {
      if (lead.seq != 0) {
        if (is_foreign(lead.seq)) return leave_for(lead.seq);
        if (messages++ == depth) return cut(Chain::End::depth, lead.seq);
        lead.stamp = add_message(lead.seq);
        if (!lead.stamp) return cut(Chain::End::pruned, 0);
      }
      if (chain_.links.size() / links_a_message >= depth) return cut(Chain::End::depth, 0);
      const Entry* entry = entry_at(*lead.stamp);
      if (entry == nullptr) return cut(Chain::End::pruned, 0);
      add_link(*lead.stamp, *entry);
      // A copy, as looking further back may close the stretch that holds it.
      const DirectCause cause = entry->cause;
      const std::optional<Lead> next = behind(lead.stamp->first, chain_.links.back().agent, cause);
      if (!next) return cut(Chain::End::pruned, 0);
      lead = *next;
    }
    return std::move(chain_);
  }

  /// `position` is how many events came before it.
  Chain follow(const Event& event, std::uint64_t position, std::uint64_t depth) {
    chain_.links.emplace_back().message = KeptEvent(event);
    const bool is_at_receiver = is_refusal(event.kind) && event.agent != event.sender;
    const Lead lead = is_at_receiver ? Lead{sending_of(event), {}} : Lead{0, executed_at(position)};
    return lead.seq == 0 && !lead.stamp ? cut(Chain::End::pruned, 0) : follow(lead, std::max(depth, depth + 1));
  }

 private:
  /// Gives its intention.
  std::optional<Stamp> add_message(std::uint64_t seq) {
    if (const auto message = stored_message(seq)) chain_.links.emplace_back().message = message;
    const std::optional<Stamp> stamp = intention_of(seq);
    if (!stamp || chain_.links.empty()) return stamp;
    if (const auto hold = open_->chronicle.holds.find(seq); hold != open_->chronicle.holds.end())
      chain_.links.back().held_behind = hold->second;
    return stamp;
  }

  /// The message that its receiver turned away.
  MessageId sending_of(const Event& refusal) {
    const auto words = [](const Event& event) {
      return std::tie(event.conversation, event.sender, event.receiver, event.performative, event.content);
    };
    MessageId found = 0;
    Merge merge(runs_, {.conversation = std::string(refusal.conversation)});
    while (const Event* event = merge.next()) {
      if (!merge.origin().is_hearsay() && merge.origin().seq > refusal.seq) break;
      if (event->kind == EventKind::sent && words(*event) == words(refusal)) found = id_of(merge.origin());
    }
    return found;
  }

  std::optional<Stamp> executed_at(std::uint64_t position) {
    const auto after = std::ranges::upper_bound(starts_, position, {}, &Progress::events);
    if (after == starts_.begin()) return std::nullopt;
    Stretch& found = stretch(static_cast<std::size_t>(after - starts_.begin()) - 1);
    while (found.rerun.events() <= position && found.rerun.round()) {
    }
    const auto later = found.chronicle.executed.upper_bound(position);
    return later == found.chronicle.executed.begin() ? std::nullopt : std::optional(std::prev(later)->second);
  }

  Chain cut(Chain::End end, std::uint64_t next_seq) {
    chain_.end = end;
    chain_.next_seq = next_seq;
    return std::move(chain_);
  }

  Chain leave_for(MessageId message) {
    chain_.node = runs_.nodes().at(foreign_node(message)).name;
    return cut(Chain::End::elsewhere, seq_of(message));
  }

  /// A chain only goes back in time, so one stretch in memory is enough.
  Stretch& stretch(std::size_t index) {
    if (!open_ || open_index_ != index) {
      open_.reset();
      open_ = std::make_unique<Stretch>(archive_, starts_[index]);
      open_index_ = index;
    }
    return *open_;
  }

  std::optional<KeptEvent> stored_message(std::uint64_t seq) {
    EventCursor cursor(archive_, {.from_seq = seq, .conversation = {}});
    for (const Event* event = cursor.next(); event != nullptr && event->seq <= seq; event = cursor.next()) {
      if (event->kind == EventKind::sent && event->seq == seq) return KeptEvent(*event);
    }
    return std::nullopt;
  }

  std::optional<Stamp> intention_of(std::uint64_t seq) {
    const auto after = std::ranges::lower_bound(starts_, seq, {}, &Progress::messages);
    if (after == starts_.begin()) return std::nullopt;
    Stretch& found = stretch(static_cast<std::size_t>(after - starts_.begin()) - 1);
    while (!found.chronicle.intentions.contains(seq)) {
      if (!found.rerun.round()) return std::nullopt;
    }
    return found.chronicle.intentions.at(seq);
  }

  /// The stretch in which the agent's clock came to this reading, run that far.
  Stretch* stretch_with(Stamp stamp) {
    const auto starts_before = [&](const Progress& start) {
      const auto [known, is_new] = clocks_.try_emplace({stamp.first, start.round});
      if (is_new && start.stage != Stage::created) known->second = Stretch(archive_, start).clock_of(stamp.first);
      return start.stage == Stage::created || known->second < stamp.second;
    };
    const auto after = std::ranges::partition_point(starts_, starts_before);
    if (after == starts_.begin()) return nullptr;
    Stretch& found = stretch(static_cast<std::size_t>(after - starts_.begin()) - 1);
    while (found.clock_of(stamp.first) < stamp.second && found.rerun.round()) {
    }
    return &found;
  }

  const Entry* entry_at(Stamp stamp) override {
    const Stretch* found = open_ && open_->chronicle.entries.contains(stamp) ? open_.get() : stretch_with(stamp);
    if (found == nullptr) return nullptr;
    const auto entry = found->chronicle.entries.find(stamp);
    return entry == found->chronicle.entries.end() ? nullptr : entry->second;
  }

  void add_link(Stamp stamp, const Entry& entry) {
    Cause& link = chain_.links.emplace_back();
    link.agent = open_->chronicle.world->agents()[stamp.first]->label;
    link.space = entry.space;
    link.term = entry.term;
    link.bindings = entry.bindings;
    link.desires = entry.desires;
    link.occasion = entry.cause.occasion;
    if (is_dated_) link.date = entry.date;
    if (entry.rule == nullptr) return;
    link.rule = entry.rule->title();
    link.place = open_->rerun.program().sources.place(entry.rule->span);
  }

  const Chronicle* chronicle_with(Stamp stamp) override {
    const Stretch* found = stretch_with(stamp);
    return found == nullptr ? nullptr : &found->chronicle;
  }

  std::optional<std::uint64_t> last_of_thread(std::string_view agent, const DirectCause& cause) override {
    std::uint32_t sent = 0;
    std::uint32_t read = 0;
    Merge merge(runs_, {.conversation = cause.conversation});
    while (const Event* event = merge.next()) {
      if (event->kind != EventKind::sent || event->conversation != cause.conversation) continue;
      if (event->sender == agent && event->receiver == cause.peer) ++sent;
      if (event->sender == cause.peer && event->receiver == agent) ++read;
      if (sent >= cause.sent && read >= cause.read) return id_of(merge.origin());
    }
    return std::nullopt;
  }

  Archive& archive_;
  bool is_dated_;
  NodeRuns runs_;
  std::vector<Progress> starts_;
  std::unique_ptr<Stretch> open_;
  std::size_t open_index_ = 0;
  /// Agents' clocks at the snapshots, by agent and round.
  std::map<Stamp, std::uint64_t> clocks_;
  Chain chain_;
};

}  // namespace

Chain causes_of(Archive& archive, std::uint64_t seq, std::uint64_t depth) {
  if (seq == 0) throw InputError("there is no message 0: they are numbered from 1");
  require_message(archive, seq);
  return Detective(archive, false).follow({seq, {}}, depth);
}

Chain causes_of(Archive& archive, Stamp stamp, std::uint64_t depth) {
  return Detective(archive, true).follow({0, stamp}, depth);
}

Chain causes_of(Archive& archive, EventKind kind, std::uint64_t nth, std::uint64_t depth) {
  std::uint64_t count = 0;
  EventCursor cursor(archive, {});
  while (const Event* event = cursor.next()) {
    if (event->kind == kind && ++count == nth) return Detective(archive, true).follow(*event, cursor.position(), depth);
  }
  throw InputError(fmt::format("there is no {}:{}: {} has {}", name_of(kind), nth, archive.path().string(), count));
}

}  // namespace tropism
