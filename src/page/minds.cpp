// One rerun gives both each change to each mind, and the causes of each message.
#include <fmt/format.h>

#include "host/evidence.hpp"
#include "host/rerun.hpp"
#include "page/parts.hpp"
#include "report/text.hpp"
#include "term/print.hpp"

namespace tropism::page {
namespace {

/// The rerun begins at least so many messages before the page does, for the causes of its first ones.
constexpr std::int64_t lead = 1'000;
/// All that is noted stays in memory, so a sparse choice from a long run is followed only so far.
constexpr std::uint64_t longest_stretch = 500'000;
/// How long to wait, after the last event, for the last messages to be read.
constexpr int more_rounds = 100;
constexpr std::size_t longest_term = 4'000;
/// In the place of a cause that lies before the rerun.
constexpr std::int64_t out_of_reach = -2;

class Biographer final : public Chronicle {
 public:
  Biographer(const Excerpt& excerpt, NameTable& texts)
      : logs(excerpt.agents.names().size()), excerpt_(excerpt), texts_(texts) {}

  /// Notes the minds as they are, and all changes from now on.
  void begin(Rerun& rerun) {
    rerun_ = &rerun;
    world = &rerun.system().world();
    texts_.clear();
    readings.clear();
    for (json::array& changes : logs) changes.clear();
    logged_ = 0;
    for (const auto& agent : world->agents) {
      for (const Link* link = agent->facts.all(Space::belief); link != nullptr; link = link->next)
        log(*agent, none, Space::belief, link->fact->term, true);
      agent->for_each_desire([&](const Desire& desire) { log(*agent, none, Space::desire, desire.formula, true); });
      for (const Intention* intention : agent->intentions())
        log(*agent, none, Space::intention, world->mirrors.act(*intention), true);
    }
    long_log_ = (2 * logged_) + world->agents.size() + 1'000;
  }

  /// The page has no use for the changes before its first event, so it is smaller for beginning again.
  [[nodiscard]] bool has_long_log() const { return logged_ > long_log_; }

  void changed(const Mind& mind, Space space, Term term, bool added) override {
    Chronicle::changed(mind, space, term, added);
    if (rerun_ != nullptr) log(static_cast<const Agent&>(mind), cycle_.value_or(now()), space, term, added);
  }
  void cycle_began(const Agent& agent) override {
    Chronicle::cycle_began(agent);
    cycle_ = now();
  }
  void reading(const Agent& agent, const Mail& mail) override {
    Chronicle::reading(agent, mail);
    const json::array* changes = log_of(agent);
    if (mail.kind != Mail::Kind::message || changes == nullptr) return;
    reading_ = &readings[mail.serial];
    reading_->first = changes->size();
  }
  void executing(const Agent& agent, const Intention& intention) override {
    Chronicle::executing(agent, intention);
    spawning_ = intention.kind == ActKind::spawn ? intention.act : Term{};
  }
  /// A `spawn` that leaves the name open has been given one by now.
  void concluded(const Agent& agent, const Intention& intention, bool succeeded) override {
    Chronicle::concluded(agent, intention, succeeded);
    const Term intended = std::exchange(spawning_, {});
    if (!intended || intended == intention.act) return;
    log(agent, cycle_.value_or(now()), Space::intention, intended, false);
    log(agent, cycle_.value_or(now()), Space::intention, intention.act, true);
  }
  void cycle_ended(Agent& agent) override {
    Chronicle::cycle_ended(agent);
    cycle_.reset();
    if (reading_ != nullptr) std::exchange(reading_, nullptr)->second = log_of(agent)->size();
  }

  /// For each agent of the page.
  std::vector<json::array> logs;
  /// By seq, the part of the receiver's log that belongs to the cycle in which it read the message.
  boost::unordered_flat_map<std::uint64_t, std::pair<std::size_t, std::size_t>> readings;

 private:
  [[nodiscard]] std::int64_t now() const { return static_cast<std::int64_t>(rerun_->events()); }

  json::array* log_of(const Agent& agent) {
    const auto number = excerpt_.agents.find(agent.label);
    return number ? &logs[*number] : nullptr;
  }

  void log(const Agent& agent, std::int64_t position, Space space, Term term, bool added) {
    json::array* changes = log_of(agent);
    if (changes == nullptr) return;
    const std::int64_t text = texts_.number(clipped(to_string(term), longest_term));
    ++logged_;
    changes->emplace_back(position);
    changes->emplace_back((((text * 3) + static_cast<std::int64_t>(space)) * 2) + (added ? 1 : 0));
  }

  const Excerpt& excerpt_;
  NameTable& texts_;
  const Rerun* rerun_ = nullptr;
  /// All that a cycle changes is seen at each of its events, as `mind --at` has it.
  std::optional<std::int64_t> cycle_;
  std::pair<std::size_t, std::size_t>* reading_ = nullptr;
  Term spawning_;
  std::size_t logged_ = 0;
  std::size_t long_log_ = 0;
};

/// The chains of all messages, in which each link is written once.
class CauseGraph final : Evidence {
 public:
  CauseGraph(Archive& archive, const Progress& start, const Chronicle& chronicle, NameTable& texts)
      : chronicle_(chronicle), texts_(texts) {
    const std::uint64_t last = chronicle.world->recorder.tally.messages();
    // A thread that matters here may have begun before the rerun.
    for (const auto& [stamp, entry] : chronicle.entries) {
      const Spark& spark = entry->spark;
      if (spark.sent + spark.read == 0) continue;
      const std::string& agent = chronicle.world->agents[stamp.first]->label;
      said_[{spark.conversation, agent, spark.peer}];
      said_[{spark.conversation, spark.peer, agent}];
    }
    is_from_start_ = start.stage == Stage::created;
    EventCursor cursor(archive, {});
    for (const Event* event = nullptr; !said_.empty() && (event = cursor.next()) != nullptr && event->seq <= last;) {
      if (event->kind != EventKind::sent) continue;
      const auto way = said_.find({event->conversation, event->sender, event->receiver});
      if (way != said_.end()) way->second.push_back(event->seq);
    }
  }

  /// The number of the message's first link.
  std::int64_t add(std::uint64_t seq) {
    const auto intention = chronicle_.intentions.find(seq);
    if (intention == chronicle_.intentions.end()) return out_of_reach;
    const std::int64_t first = number_of(intention->second);
    while (!unwritten_.empty()) {
      write(unwritten_.front());
      unwritten_.pop_front();
    }
    return first;
  }

  json::array links;
  json::array rules;

 private:
  std::int64_t number_of(Stamp stamp) {
    if (entry_at(stamp) == nullptr) return out_of_reach;
    const auto [known, is_new] = numbers_.try_emplace(stamp, static_cast<std::int64_t>(numbers_.size()));
    if (is_new) unwritten_.push_back(stamp);
    return known->second;
  }

  std::int64_t number_of(const Rule* rule) {
    if (rule == nullptr) return none;
    const auto [known, is_new] = rule_numbers_.try_emplace(rule, std::ssize(rules));
    const Sources& sources = chronicle_.world->program.sources;
    if (is_new) {
      const Span origin = sources.origin(rule->span);
      rules.push_back({{"title", rule->title()},
                       {"place", sources.place(rule->span)},
                       {"column", sources.position(origin).column},
                       {"source", sources.text(origin)}});
    }
    return known->second;
  }

  void write(Stamp stamp) {
    const Entry& entry = *chronicle_.entries.at(stamp);
    const std::string& agent = chronicle_.world->agents[stamp.first]->label;
    const std::optional<Lead> next = behind(stamp.first, agent, entry.spark);
    std::int64_t next_link = next ? none : out_of_reach;
    if (next && next->stamp) next_link = number_of(*next->stamp);
    links.insert(links.end(),
                 {texts_.number(agent), static_cast<int>(entry.space), texts_.number(entry.term), number_of(entry.rule),
                  texts_.number(entry.bindings), texts_.number(fmt::to_string(fmt::join(entry.desires, "\n"))),
                  texts_.number(entry.spark.occasion), next ? next->seq : 0, next_link});
  }

  const Entry* entry_at(Stamp stamp) override {
    const auto entry = chronicle_.entries.find(stamp);
    return entry == chronicle_.entries.end() ? nullptr : entry->second;
  }

  const Chronicle* chronicle_with(Stamp stamp) override {
    const auto first = chronicle_.messages.lower_bound({stamp.first, 0});
    return is_from_start_ || (first != chronicle_.messages.end() && first->first < stamp) ? &chronicle_ : nullptr;
  }

  std::optional<std::uint64_t> last_of_thread(std::string_view agent, const Spark& spark) override {
    const auto& sent = said_.at({spark.conversation, agent, spark.peer});
    const auto& read = said_.at({spark.conversation, spark.peer, agent});
    if (sent.size() < spark.sent || read.size() < spark.read) return std::nullopt;
    return std::max(spark.sent == 0 ? 0 : sent[spark.sent - 1], spark.read == 0 ? 0 : read[spark.read - 1]);
  }

  const Chronicle& chronicle_;
  NameTable& texts_;
  bool is_from_start_ = false;
  /// The seqs, by conversation, sender and receiver.
  std::map<std::array<std::string_view, 3>, std::vector<std::uint64_t>> said_;
  boost::unordered_flat_map<Stamp, std::int64_t> numbers_;
  boost::unordered_flat_map<const Rule*, std::int64_t> rule_numbers_;
  std::deque<Stamp> unwritten_;
};

/// Returns the position of the first event that it did not reach.
std::int64_t run_through(Draft& draft, Rerun& rerun, Biographer& biographer) {
  const std::vector<Row>& rows = draft.excerpt.rows;
  if (rows.empty()) return 0;
  const std::uint64_t furthest = std::max(longest_stretch, draft.request.most_messages);
  const Tally& tally = rerun.system().world().recorder.tally;
  const auto first_seq = std::max(static_cast<std::uint64_t>(rows.front().seq), tally.messages());
  while (std::cmp_less_equal(rerun.events(), rows.back().position) && rerun.round()) {
    if (std::cmp_less_equal(rerun.events(), rows.front().position) && biographer.has_long_log())
      biographer.begin(rerun);
    if (tally.messages() <= first_seq || tally.messages() - first_seq <= furthest ||
        std::cmp_greater(rerun.events(), rows.back().position))
      continue;
    draft.notes.push_back(fmt::format(
        "Minds and causes are left out after message {0}; --from {0} gives the next ones.", tally.messages()));
    return static_cast<std::int64_t>(rerun.events());
  }
  auto unread = rows.begin();
  const auto is_unread = [&](const Row& row) {
    return row.kind == EventKind::sent && !biographer.readings.contains(static_cast<std::uint64_t>(row.seq));
  };
  for (int round = 0; round < more_rounds; ++round) {
    unread = std::find_if(unread, rows.end(), is_unread);
    if (unread == rows.end() || std::cmp_greater(tally.messages(), rows.back().seq + (10 * lead)) || !rerun.round())
      break;
  }
  return rows.back().position + 1;
}

}  // namespace

void add_minds(Draft& draft, const std::function<void(const World&)>& then) {
  const std::vector<Row>& rows = draft.excerpt.rows;
  const std::int64_t before = rows.empty() ? 0 : rows.front().seq - lead;
  const Progress start =
      starting_point(draft.archive, before > 0 ? std::optional<std::uint64_t>(before) : std::nullopt);
  NameTable texts;
  Biographer biographer(draft.excerpt, texts);
  Rerun rerun(draft.archive, start, &biographer);
  biographer.begin(rerun);
  const std::int64_t end = run_through(draft, rerun, biographer);

  CauseGraph graph(draft.archive, start, biographer, texts);
  json::array causes;
  json::array readings;
  json::object holds;
  for (const Row& row : rows) {
    const auto seq = static_cast<std::uint64_t>(row.kind == EventKind::sent ? row.seq : 0);
    causes.emplace_back(graph.add(seq));
    const auto reading = biographer.readings.find(seq);
    const bool was_read = reading != biographer.readings.end();
    readings.emplace_back(was_read ? static_cast<std::int64_t>(reading->second.first) : none);
    readings.emplace_back(was_read ? reading->second.second - reading->second.first : 0);
    if (const auto hold = biographer.holds.find(seq); hold != biographer.holds.end())
      holds[std::to_string(seq)] = hold->second;
  }
  json::object& minds = draft.data["minds"].emplace_object();
  minds["begin"] = start.events;
  minds["end"] = end;
  minds["texts"] = array_of(texts.names());
  json::array& logs = minds["logs"].emplace_array();
  for (json::array& log : biographer.logs) logs.emplace_back(std::move(log));
  minds["readings"] = std::move(readings);
  minds["causes"] = std::move(causes);
  minds["links"] = std::move(graph.links);
  minds["rules"] = std::move(graph.rules);
  minds["holds"] = std::move(holds);
  then(rerun.system().world());
}

}  // namespace tropism::page
