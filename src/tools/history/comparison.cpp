#include "tools/history/comparison.hpp"

#include <fmt/core.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <set>

#include "host/runaway.hpp"

namespace tropism {
namespace {

std::string with_place(const Rule& rule, const Program& program) {
  return fmt::format("{} ({})", rule.title(), program.sources.place(rule.span));
}

std::vector<std::string> edited_rules(const Program& stored, const Program& changed, std::size_t most) {
  std::set<std::string_view> known;
  for (const Rule& rule : stored.store.rules) known.insert(stored.sources.text(rule.span));
  std::vector<std::string> edited;
  for (const Rule& rule : changed.store.rules) {
    if (edited.size() < most && rule.kind != RuleKind::nested && known.insert(changed.sources.text(rule.span)).second)
      edited.push_back(with_place(rule, changed));
  }
  return edited;
}

bool has_lost_inputs(const Archive& archive) { return archive.takes_inputs() && archive.horizon().events > 0; }

/// Runs a program from its start, to name the rule behind one of its events.
class Culprit final : Sink, Observer {
 public:
  static std::string find(Archive& archive, const ProgramText& text, bool is_changed, std::uint64_t position,
                          std::uint64_t most_rounds) {
    if (has_lost_inputs(archive)) return "";
    const auto program = compile_program(text);
    Culprit culprit(position);
    System system(*program, culprit, &culprit);
    system.start();
    for (Feed feed(archive, 0, is_changed);
         culprit.seen_ <= position && feed.has_round(system) && system.view().round() < most_rounds;)
      feed.round(system);
    const Rule* rule = culprit.found_;
    return rule == nullptr ? "" : with_place(*rule, *program);
  }

 private:
  explicit Culprit(std::uint64_t position) : position_(position) {}

  /// A rule error gives its own place, which may be in a condition and not in the rule that last ran.
  void record(const Event& event) override {
    if (seen_++ == position_) found_ = event.kind == EventKind::error ? nullptr : executing_;
  }
  void running(const Agent& /*agent*/, const Rule& rule, const Term* /*frame*/, const Intention* /*action*/) override {
    running_ = &rule;
  }
  void changed(const Mind& mind, Space space, Term /*term*/, bool added) override {
    if (space == Space::intention && added) intended_[{static_cast<const Agent&>(mind).index, mind.clock}] = running_;
  }
  void executing(const Agent& agent, const Intention& intention) override {
    executing_ = intended_[{agent.index, intention.id}];
    intended_.erase({agent.index, intention.id});
  }
  void cycle_ended(Agent& /*agent*/) override { executing_ = running_ = nullptr; }

  std::uint64_t position_;
  std::uint64_t seen_ = 0;
  const Rule* running_ = nullptr;
  const Rule* executing_ = nullptr;
  const Rule* found_ = nullptr;
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint64_t>, const Rule*> intended_;
};

/// Hears a program's events, and reads the stored ones in step with them.
class Comparer final : Sink {
 public:
  /// The stored program may start from a snapshot, and is run only as far as its first difference.
  Comparer(Archive& archive, const Selection& selection, const Progress& start, bool is_changed)
      : archive_(archive),
        selection_(selection),
        start_(start),
        is_changed_(is_changed),
        stored_(archive, {.from_event = std::max(start.events, archive.horizon().events), .conversation = {}}),
        events_(start.events) {}

  Comparison run(Program& program, Watchdog& watchdog) {
    System system(program, *this);
    try {
      return watchdog.guard([&] { return run(program, system); });
    } catch (const Halted& halted) {
      const Excess& excess = *watchdog.excess();
      throw Outgrown(excess.text(likely_cause(system.world(), excess.kind, halted.agent)));
    }
  }

 private:
  Comparison run(Program& program, System& system) {
    const Progress& progress = archive_.progress();
    // A change may well need more rounds, but one that never ends must not hang the comparison.
    const std::uint64_t most_rounds =
        progress.stage == Stage::finished || archive_.takes_inputs() ? (10 * progress.round) + 10'000 : progress.round;
    if (start_.stage != Stage::created) {
      restore(system, archive_, start_.round);
    } else if (progress.stage != Stage::created) {
      system.start();
    }
    const auto is_wanted = [&] { return !is_settled() && system.view().tally().messages() <= selection_.to; };
    Feed feed(archive_, start_.round, is_changed_);
    while (feed.has_round(system) && system.view().round() < most_rounds && is_wanted()) feed.round(system);
    if (!system.has_work()) feed.finish(system);
    if (most_rounds > progress.round && feed.has_round(system) && is_wanted()) result_.cut_off_at = most_rounds;
    for (const Event* stored = nullptr; !is_settled() && (stored = next_stored()) != nullptr;) compare(stored, nullptr);

    if (!result_.difference && result_.agreed == 0 && !selection_.is_everything())
      throw InputError("no event matches, so there is nothing to compare");
    count_conversations();
    if (!result_.difference) return result_;
    if (result_.difference->rerun)
      result_.rerun_rule = Culprit::find(archive_, program.text, is_changed_, rerun_position_, most_rounds);
    if (!is_changed_) return result_;
    result_.edited_rules = edited_rules(*compile_program(archive_.text()), program, few);
    if (result_.difference->stored)
      result_.stored_rule = Culprit::find(archive_, archive_.text(), false, result_.difference->position, most_rounds);
    return result_;
  }

  static constexpr std::uint64_t few = 5;

  /// A digest of one conversation's events on each side; 0 where it has none.
  struct History {
    std::string name;
    std::uint64_t stored = 0;
    std::uint64_t rerun = 0;
  };

  [[nodiscard]] bool is_settled() const { return result_.difference && !is_changed_; }

  ConversationCount& count_for(const History& history) {
    if (history.stored == 0) return result_.added;
    if (history.rerun == 0) return result_.gone;
    return history.stored == history.rerun ? result_.same : result_.changed;
  }

  void count_conversations() {
    for (const History& history : histories_) {
      ConversationCount& kind = count_for(history);
      if (++kind.count <= few) kind.first_few.push_back(history.name);
    }
  }

  void record(const Event& event) override {
    if (++events_ > archive_.horizon().events && selection_.has(event)) compare(next_stored(), &event);
  }

  const Event* next_stored() {
    const Event* event = stored_.next();
    while (event != nullptr && !selection_.has(*event)) event = event->seq > selection_.to ? nullptr : stored_.next();
    return event;
  }

  [[nodiscard]] bool agree(const Event& stored, Event rerun) const {
    // Messages that are left out may shift the numbers of those that are compared.
    if (!selection_.agent.empty() || !selection_.conversation.empty()) rerun.seq = stored.seq;
    return same_happening(stored, rerun);
  }

  void compare(const Event* stored, const Event* rerun) {
    if (stored != nullptr) note(*stored, result_.stored, &History::stored);
    if (rerun != nullptr) note(*rerun, result_.rerun, &History::rerun);
    if (result_.difference) return;
    if (stored != nullptr && rerun != nullptr && agree(*stored, *rerun)) {
      ++result_.agreed;
      return;
    }
    const auto keep = [](const Event* event) {
      return event == nullptr ? std::nullopt : std::optional(KeptEvent(*event));
    };
    result_.difference = {stored == nullptr ? archive_.progress().events : stored_.position(), keep(stored),
                          keep(rerun)};
    rerun_position_ = events_ - 1;
  }

  void note(const Event& event, Tally& tally, std::uint64_t History::* side) {
    ++tally[event.kind];
    if (!is_changed_ || event.conversation.empty()) return;
    const auto [place, is_new] = places_.try_emplace(hash_text(event.conversation), histories_.size());
    if (is_new) histories_.push_back({std::string(event.conversation)});
    std::uint64_t& digest = histories_[place->second].*side;
    digest = mix(digest, static_cast<std::uint64_t>(event.kind) + 1);
    for (const std::string_view field :
         {event.agent, event.protocol, event.sender, event.receiver, event.performative, event.content, event.state})
      digest = mix(digest, hash_text(field));
  }

  Archive& archive_;
  const Selection& selection_;
  Progress start_;
  bool is_changed_;
  EventCursor stored_;
  Comparison result_;
  std::uint64_t events_;
  std::uint64_t rerun_position_ = 0;
  std::deque<History> histories_;
  boost::unordered_flat_map<std::uint64_t, std::size_t> places_;
};

}  // namespace

Comparison compare_with_itself(Archive& archive, const Selection& selection, Watchdog& watchdog) {
  const Progress start =
      starting_point(archive, selection.from == 0 ? std::nullopt : std::optional(selection.from - 1));
  Comparison result = Comparer(archive, selection, start, false).run(*compile_program(archive.text()), watchdog);
  if (selection.is_everything()) {
    for (const Progress& snapshot : archive.snapshots()) archive.snapshot_at(snapshot.round);
    archive.require_whole();
    archive.for_each_side(false, [](const Side& /*side*/) {});
  }
  return result;
}

Comparison what_if(Archive& archive, std::unique_ptr<Program> changed, const Selection& selection, Watchdog& watchdog) {
  if (has_lost_inputs(archive))
    throw InputError("this run was pruned, so its first inputs are gone, and a changed program cannot be run on it");
  return Comparer(archive, selection, {}, true).run(*changed, watchdog);
}

}  // namespace tropism
