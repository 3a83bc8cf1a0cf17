// One rerun gives both each change to each mind, and the causes of each message.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "host/rerun.hpp"
#include "language/term/print.hpp"
#include "tools/history/evidence.hpp"
#include "tools/page/mind_log.hpp"
#include "tools/page/parts.hpp"
#include "tools/page/timeline.hpp"

namespace tropism::page {
namespace {

/// The rerun begins at least so many messages before the page does, for the causes of its first ones.
constexpr std::uint64_t lead = 1'000;
/// All that is noted stays in memory, so a sparse choice from a long run is followed only so far.
constexpr std::uint64_t longest_stretch = 500'000;
/// How long to wait, after the last event, for the last messages to be read.
constexpr int more_rounds = 100;
constexpr std::size_t longest_term = 4'000;
/// Of a mind: beliefs, desires and intentions.
constexpr std::uint32_t parts = 3;
/// In the place of a cause that lies before the rerun.
constexpr std::int64_t out_of_reach = -2;

class Biographer final : public Chronicle {
 public:
  Biographer(const Excerpt& excerpt, Timeline& timeline) : excerpt_(excerpt), timeline_(timeline) {}

  /// Notes the minds as they are, and all changes from now on.
  void begin(Rerun& rerun) {
    rerun_ = &rerun;
    world = rerun.system().view();
    terms_.clear();
    readings.clear();
    logs_.assign(excerpt_.agents.names().size(), {});
    logged_ = 0;
    for (const Agent* agent : world->agents()) {
      for (const Link* link = agent->facts.all(Space::belief); link != nullptr; link = link->next)
        log(*agent, none, Space::belief, link->fact->term, true);
      for (const Fact* percept : agent->percepts()) log(*agent, none, Space::percept, percept->term, true);
      agent->for_each_desire([&](const Desire& desire) { log(*agent, none, Space::desire, desire.formula, true); });
      for (const Intention* intention : agent->intentions())
        log(*agent, none, Space::intention, world->act_of(*intention), true);
    }
    long_log_ = (2 * logged_) + world->agents().size() + 1'000;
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
    const Intention* spawn = awaited_spawn(agent);
    with_blanks_ = spawn != nullptr ? spawn->act : Term{};
  }
  void reading(const Agent& agent, const Mail& mail) override {
    Chronicle::reading(agent, mail);
    if (mail.kind != Mail::Kind::message) return;
    if (mail.sender->is_remote) {
      timeline_.note_reading(id_of(mail));
      if (cycle_) cycle_ = now();
    }
    MindLog* own = log_of(agent);
    if (own == nullptr || timeline_.row_of(id_of(mail)) == nullptr) return;
    own->close_gap();
    reading_ = &readings[id_of(mail)];
    *reading_ = {own->changes().size(), own->changes().size()};
  }
  void executing(const Agent& agent, const Intention& intention) override {
    Chronicle::executing(agent, intention);
    with_blanks_ = intention.kind == ActKind::spawn ? intention.act : Term{};
  }
  /// A `spawn` that leaves the name open has been given one by now, and an action its results.
  void concluded(const Agent& agent, const Intention& intention, bool succeeded) override {
    Chronicle::concluded(agent, intention, succeeded);
    const Term intended = std::exchange(with_blanks_, {});
    if (!intended || intended == intention.act) return;
    log(agent, cycle_.value_or(now()), Space::intention, intended, false);
    log(agent, cycle_.value_or(now()), Space::intention, intention.act, true);
  }
  void filled_in(const Agent& /*agent*/, const Intention& action, Term /*done*/) override { with_blanks_ = action.act; }
  void cycle_ended(Agent& agent) override {
    Chronicle::cycle_ended(agent);
    cycle_.reset();
    if (reading_ == nullptr) return;
    MindLog& own = *log_of(agent);
    own.keep();
    std::exchange(reading_, nullptr)->second = own.changes().size();
  }

  /// Gives each agent of this node its log, as two numbers for a change, and adds the terms that those have to `texts`.
  void write_logs(json::array& logs, NameTable& texts) {
    std::vector<std::int64_t> numbers(terms_.names().size(), none);
    for (std::size_t agent = 0; agent < logs_.size(); ++agent) {
      logs_[agent].close_gap();
      json::array& written = logs[agent].as_array();
      written.reserve(2 * logs_[agent].changes().size());
      for (const auto [position, item, added] : logs_[agent].changes()) {
        std::int64_t& text = numbers[item / parts];
        if (text == none) text = texts.number(terms_.names()[item / parts]);
        written.emplace_back(position);
        written.emplace_back((((text * parts) + (item % parts)) * 2) + (added ? 1 : 0));
      }
    }
  }

  /// By MessageId, the changes in the receiver's log that belong to the cycle in which it read a message of the page.
  boost::unordered_flat_map<std::uint64_t, std::pair<std::size_t, std::size_t>> readings;

 private:
  std::int64_t now() { return timeline_.position_of(rerun_->events(), world->now()); }

  MindLog* log_of(const Agent& agent) {
    const auto number = excerpt_.agents.find(agent.label);
    return number ? &logs_[*number] : nullptr;
  }

  void log(const Agent& agent, std::int64_t position, Space space, Term term, bool added) {
    MindLog* own = log_of(agent);
    if (own == nullptr) return;
    const bool is_percept = space == Space::percept;
    if (is_percept) space = Space::belief;
    const std::uint32_t text =
        terms_.number(clipped(to_string(term), longest_term) + (is_percept ? " (perceived)" : ""));
    ++logged_;
    const auto next_row = std::ranges::lower_bound(excerpt_.rows, position, {}, &Row::position);
    own->add({position, (text * parts) + static_cast<std::uint32_t>(space), added},
             next_row == excerpt_.rows.end() ? INT64_MAX : next_row->position);
  }

  const Excerpt& excerpt_;
  Timeline& timeline_;
  NameTable terms_;
  /// For each agent of the page.
  std::vector<MindLog> logs_;
  const Rerun* rerun_ = nullptr;
  /// All that a cycle changes is seen at each of its events, as `mind --at` has it.
  std::optional<std::int64_t> cycle_;
  std::pair<std::size_t, std::size_t>* reading_ = nullptr;
  Term with_blanks_;
  std::size_t logged_ = 0;
  std::size_t long_log_ = 0;
};

/// What the reruns of all the nodes add up to.
struct Minds {
  NameTable texts;
  json::array logs;
  json::array causes;
  json::array readings;
  json::array links;
  json::array rules;
  json::object holds;
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

constexpr std::size_t numbers_a_link = 9;

/// The chains of all messages, in which each link is written once.
class CauseGraph final : Evidence {
 public:
  CauseGraph(Archive& archive, const Progress& start, const Chronicle& chronicle, const Timeline& timeline,
             Minds& minds)
      : chronicle_(chronicle),
        timeline_(timeline),
        texts_(minds.texts),
        links_(minds.links),
        rules_(minds.rules),
        first_link_(links_.size() / numbers_a_link) {
    const std::uint64_t last = chronicle.world->tally().messages();
    // A thread that matters here may have begun before the rerun.
    for (const auto& [stamp, entry] : chronicle.entries) {
      const DirectCause& cause = entry->cause;
      if (cause.sent + cause.read == 0) continue;
      const std::string& agent = chronicle.world->agents()[stamp.first]->label;
      said_[{cause.conversation, agent, cause.peer}];
      said_[{cause.conversation, cause.peer, agent}];
    }
    is_from_start_ = start.stage == Stage::created;
    if (said_.empty()) return;
    const NodeRuns alone(archive);
    Merge merge(alone);
    while (const Event* event = merge.next()) {
      if (!merge.origin().is_hearsay() && merge.origin().seq > last) break;
      if (event->kind != EventKind::sent) continue;
      const auto way = said_.find({event->conversation, event->sender, event->receiver});
      if (way != said_.end()) way->second.emplace_back(event->seq, id_of(merge.origin()));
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

 private:
  std::int64_t number_of(Stamp stamp) {
    if (entry_at(stamp) == nullptr) return out_of_reach;
    const auto [known, is_new] = numbers_.try_emplace(stamp, static_cast<std::int64_t>(first_link_ + numbers_.size()));
    if (is_new) unwritten_.push_back(stamp);
    return known->second;
  }

  std::int64_t number_of(const Rule* rule) {
    if (rule == nullptr) return none;
    const auto [known, is_new] = rule_numbers_.try_emplace(rule, std::ssize(rules_));
    const Sources& sources = chronicle_.world->program().sources;
    if (is_new) {
      const Span origin = sources.origin(rule->span);
      rules_.push_back({{"title", rule->title()},
                        {"place", sources.place(rule->span)},
                        {"column", sources.position(origin).column},
                        {"source", sources.text(origin)}});
    }
    return known->second;
  }

  /// A cluster's message that the page leaves out has no such seq, so it is put into words.
  std::int64_t seq_on_page(MessageId message, std::string& occasion) const {
    const Placement* placement = chronicle_.world->placement();
    if (placement == nullptr) return static_cast<std::int64_t>(message);
    if (const Row* row = timeline_.row_of(message)) return row->seq;
    occasion += fmt::format("{}message {} of node {}", occasion.empty() ? "" : ", after ", seq_of(message),
                            placement->nodes.at(is_foreign(message) ? foreign_node(message) : placement->self));
    return 0;
  }

  void write(Stamp stamp) {
    const Entry& entry = *chronicle_.entries.at(stamp);
    const std::string& agent = chronicle_.world->agents()[stamp.first]->label;
    const std::optional<Lead> next = behind(stamp.first, agent, entry.cause);
    std::int64_t next_link = next ? none : out_of_reach;
    if (next && next->stamp) next_link = number_of(*next->stamp);
    std::string occasion = entry.cause.occasion;
    const std::int64_t seq = next && next->seq != 0 ? seq_on_page(next->seq, occasion) : 0;
    links_.insert(links_.end(), {texts_.number(agent), static_cast<int>(entry.space), texts_.number(entry.term),
                                 number_of(entry.rule), texts_.number(entry.bindings),
                                 texts_.number(fmt::to_string(fmt::join(entry.desires, "\n"))), texts_.number(occasion),
                                 seq, next_link});
  }

  const Entry* entry_at(Stamp stamp) override {
    const auto entry = chronicle_.entries.find(stamp);
    return entry == chronicle_.entries.end() ? nullptr : entry->second;
  }

  const Chronicle* chronicle_with(Stamp stamp) override {
    const auto first = chronicle_.messages.lower_bound({stamp.first, 0});
    return is_from_start_ || (first != chronicle_.messages.end() && first->first < stamp) ? &chronicle_ : nullptr;
  }

  std::optional<std::uint64_t> last_of_thread(std::string_view agent, const DirectCause& cause) override {
    const auto& sent = said_.at({cause.conversation, agent, cause.peer});
    const auto& read = said_.at({cause.conversation, cause.peer, agent});
    if (sent.size() < cause.sent || read.size() < cause.read) return std::nullopt;
    return std::max(cause.sent == 0 ? Said{} : sent[cause.sent - 1], cause.read == 0 ? Said{} : read[cause.read - 1])
        .second;
  }

  /// A message's place among those that the node sent and took.
  using Said = std::pair<std::uint64_t, MessageId>;

  const Chronicle& chronicle_;
  const Timeline& timeline_;
  NameTable& texts_;
  json::array& links_;
  json::array& rules_;
  std::size_t first_link_;
  bool is_from_start_ = false;
  /// By conversation, sender and receiver.
  std::map<std::array<std::string_view, 3>, std::vector<Said>> said_;
  boost::unordered_flat_map<Stamp, std::int64_t> numbers_;
  boost::unordered_flat_map<const Rule*, std::int64_t> rule_numbers_;
  std::deque<Stamp> unwritten_;
};

/// Returns the position of the first event that it did not reach.
std::int64_t run_through(Draft& draft, Timeline& timeline, Rerun& rerun, Biographer& biographer) {
  const std::vector<Row>& rows = draft.excerpt.rows;
  if (rows.empty()) return 0;
  const std::uint64_t furthest = std::max(longest_stretch, draft.request.most_messages);
  WorldView world = rerun.system().view();
  const Reach& reach = timeline.reach();
  const Tally& tally = world.tally();
  const auto first_seq = std::max(reach.first_seq, tally.messages());
  // A node may read the page's first messages before it has an event of its own.
  const std::uint64_t still_before = reach.first_position + (world.placement() == nullptr ? 1 : 0);
  while (rerun.events() <= reach.last_position && !timeline.is_past() && rerun.round()) {
    if (rerun.events() < still_before && biographer.has_long_log()) biographer.begin(rerun);
    if (tally.messages() <= first_seq || tally.messages() - first_seq <= furthest ||
        rerun.events() > reach.last_position)
      continue;
    const std::int64_t end = timeline.position_of(rerun.events(), world.now());
    const auto after = std::ranges::lower_bound(rows, end, {}, &Row::position);
    const std::int64_t last_known = after == rows.begin() ? 0 : std::prev(after)->seq;
    draft.notes.push_back(
        fmt::format("Minds and causes are left out after message {0}; --from {0} gives the next ones.",
                    world.placement() == nullptr ? static_cast<std::int64_t>(tally.messages()) : last_known));
    return end;
  }
  auto unread = rows.begin();
  const auto is_unread = [&](const Row& row) {
    return row.kind == EventKind::sent && !biographer.readings.contains(timeline.id_of(row)) &&
           (world.placement() == nullptr || draft.runs.home_of(draft.excerpt.agents.names().at(
                                                static_cast<std::size_t>(row.receiver))) == world.placement()->self);
  };
  for (int round = 0; round < more_rounds; ++round) {
    unread = std::find_if(unread, rows.end(), is_unread);
    if (unread == rows.end() || tally.messages() > reach.last_seq + (10 * lead) || !rerun.round()) break;
  }
  return rows.back().position + 1;
}

void add_rows(const Excerpt& excerpt, const Timeline& timeline, const Biographer& biographer, CauseGraph& graph,
              Minds& minds) {
  for (std::size_t index = 0; index < excerpt.rows.size(); ++index) {
    const Row& row = excerpt.rows[index];
    if (row.kind != EventKind::sent) continue;
    const MessageId message = timeline.id_of(row);
    if (!is_foreign(message)) minds.causes[index] = graph.add(message);
    if (const auto reading = biographer.readings.find(message); reading != biographer.readings.end()) {
      minds.readings[2 * index] = 2 * reading->second.first;
      minds.readings[(2 * index) + 1] = 2 * (reading->second.second - reading->second.first);
    }
    if (const auto hold = biographer.holds.find(message); hold != biographer.holds.end())
      minds.holds[std::to_string(row.seq)] = hold->second;
  }
}

}  // namespace

void add_minds(Draft& draft, const std::function<void(WorldView)>& then) {
  const Excerpt& excerpt = draft.excerpt;
  Minds minds;
  minds.end = INT64_MAX;
  minds.logs = json::array(excerpt.agents.names().size(), json::value(json::array_kind));
  minds.causes = json::array(excerpt.rows.size(), json::value(out_of_reach));
  for (std::size_t row = 0; row < excerpt.rows.size(); ++row) minds.readings.insert(minds.readings.end(), {none, 0});
  Timeline timeline(draft.runs, excerpt);
  for (std::uint32_t node = 0; node < draft.runs.nodes().size(); ++node) {
    Archive* archive = draft.runs.nodes()[node].archive;
    if (archive == nullptr) continue;
    timeline.turn_to(node);
    const Reach& reach = timeline.reach();
    const Progress start =
        starting_point(*archive, reach.first_seq > lead ? std::optional(reach.first_seq - lead) : std::nullopt);
    minds.begin = std::max(minds.begin, timeline.position_of(start.events, start.time));
    Biographer biographer(excerpt, timeline);
    Rerun rerun(*archive, start, &biographer);
    biographer.begin(rerun);
    minds.end = std::min(minds.end, run_through(draft, timeline, rerun, biographer));
    CauseGraph graph(*archive, start, biographer, timeline, minds);
    add_rows(excerpt, timeline, biographer, graph, minds);
    biographer.write_logs(minds.logs, minds.texts);
    then(rerun.system().view());
  }
  json::object& data = draft.data["minds"].emplace_object();
  data["begin"] = minds.begin;
  data["end"] = minds.end;
  data["texts"] = array_of(minds.texts.names());
  data["logs"] = std::move(minds.logs);
  data["readings"] = std::move(minds.readings);
  data["causes"] = std::move(minds.causes);
  data["links"] = std::move(minds.links);
  data["rules"] = std::move(minds.rules);
  data["holds"] = std::move(minds.holds);
}

}  // namespace tropism::page
