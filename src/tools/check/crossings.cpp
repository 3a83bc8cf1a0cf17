// Explores the two sides of one thread, breadth first, with messages in flight and timeouts due at any moment.
//
// A message that does not fit its receiver's state can only have been overtaken, so the runtime drops it as late and
// tells nobody. That is how a side comes to wait for a peer that will never speak.
#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "language/compile/walk.hpp"
#include "language/protocol/reply.hpp"
#include "language/term/print.hpp"
#include "tools/check/arcs.hpp"
#include "tools/check/checks.hpp"

namespace tropism::check {
namespace {

constexpr std::size_t most_in_flight = 3;
constexpr std::size_t most_situations = 50'000;
constexpr std::array roles{Role::initiator, Role::participant};

/// A state, with its arguments as an arc wrote them.
struct Place {
  Standing standing;
  /// The arcs that may fit there, each with the number of the place that it leads to.
  std::vector<std::pair<const Arc*, std::size_t>> exits;
};

struct Move {
  std::size_t from = 0;
  std::size_t exit = 0;
  /// Messages of one kind are read alike everywhere. To tell them apart would only multiply the situations.
  std::size_t kind = 0;

  auto operator<=>(const Move& another) const { return kind <=> another.kind; }
  bool operator==(const Move& another) const { return kind == another.kind; }
};

struct Side {
  std::size_t place = 0;
  std::vector<Move> mail;
  auto operator<=>(const Side&) const = default;
};

struct Situation {
  Side initiator;
  Side participant;
  auto operator<=>(const Situation&) const = default;

  Side& operator[](Role role) { return role == Role::initiator ? initiator : participant; }
  const Side& operator[](Role role) const { return role == Role::initiator ? initiator : participant; }
};

struct Step {
  enum class Kind : std::uint8_t { sends, reads, drops, times_out };
  Kind kind = Kind::sends;
  Role role = Role::initiator;
  const Arc* arc = nullptr;
};

/// Whether the arc's test is a constant that fails, as where a parameter turns a deadline off.
bool is_switched_off(Bindings& bindings, const Arc& arc) {
  if (!arc.test || !arc.test.is_ground()) return false;
  State probe;
  Arc& bare = probe.arcs.emplace_back(arc);
  bare.source = bare.content = Term::anonymous();
  bare.target = arc.next->name;
  return reply(bindings, {&probe, bare.target}, arc.role, arc.performative, bare.target).state == nullptr;
}

class Crossings {
 public:
  Crossings(Review& review, const ProtocolSource& source) : review_(review), source_(source) { map_places(); }

  void explore() {
    add({}, 0, {});
    for (std::size_t index = 0; index < visits_.size(); ++index) {
      for (const Role role : roles) {
        if (is_stranded(*visits_[index].situation, role)) report(index, role);
        read(index, role);
        act(index, role);
      }
    }
    if (!is_cut_short_) return;
    review_.warnings.warning(
        "too-large-to-check", source_.name,
        fmt::format("the two sides of `{}` have over {} situations, and crossings were sought only in the first",
                    source_.protocol->name.text(), most_situations),
        "split it into smaller protocols, or check a system that uses it with `tropism verify`");
  }

 private:
  struct Visit {
    const Situation* situation;
    std::size_t parent;
    Step step;
  };

  void map_places() {
    Bindings bindings(review_.program.terms);
    std::map<std::string, std::size_t> numbers;
    places_.push_back({source_.protocol->start(), {}});
    for (std::size_t done = 0; done < places_.size();) {
      const std::size_t index = done++;
      const auto [state, term] = places_[index].standing;
      for (const Arc* arc : arcs_of(*state)) {
        if (!may_match(arc->source, term) || shadow_of({state, term}, *arc) != nullptr) continue;
        if (is_switched_off(bindings, *arc)) continue;
        const auto [known, added] = numbers.emplace(to_string(arc->target), places_.size());
        if (added) places_.push_back({{arc->next, arc->target}, {}});
        places_[index].exits.emplace_back(arc, known->second);
        if (arc->performative) readers_[arc->performative.text()].insert(index);
      }
    }
  }

  [[nodiscard]] const State& state_at(std::size_t place) const { return *places_[place].standing.state; }
  [[nodiscard]] const Arc& arc_of(Move move) const { return *places_[move.from].exits[move.exit].first; }

  void add(Situation situation, std::size_t parent, Step step) {
    if (seen_.size() >= most_situations) {
      is_cut_short_ = is_cut_short_ || !seen_.contains(situation);
      return;
    }
    const auto [known, added] = seen_.insert(std::move(situation));
    if (added) visits_.push_back({&*known, parent, step});
  }

  static bool tests_state(const Arc& arc) {
    return arc.test && !arc.test.is_ground() &&
           (!arc.performative || arc.content == Term::anonymous() || arc.content.is_ground());
  }

  std::size_t kind_of(const State& from, const Arc& arc) {
    const auto is_twin = [&](const Arc& each) { return each.role == arc.role && each.text == arc.text; };
    const bool is_particular = tests_state(arc) || std::ranges::count_if(from.arcs, is_twin) > 1;
    const auto [known, is_new] = kinds_.try_emplace({arc.role, arc.text, is_particular ? &arc : nullptr});
    if (!is_new) return known->second;
    Course course;
    for (const std::size_t place : readers_[arc.performative.text()]) {
      for (const auto& [way, next] : ways_to_read(place, arc)) course.emplace_back(place, next);
    }
    const Arc* own = tests_state(arc) ? &arc : nullptr;
    return known->second = courses_.try_emplace({arc.role, std::move(course), own}, courses_.size()).first->second;
  }

  /// Two arcs of one state that test only its variables are taken to exclude each other.
  [[nodiscard]] bool is_excluded(const Side& side, const Arc& arc) const {
    return !side.mail.empty() && &state_at(side.mail.front().from) == &state_at(side.place) && tests_state(arc) &&
           tests_state(arc_of(side.mail.front()));
  }

  void act(std::size_t index, Role role) {
    const Situation& now = *visits_[index].situation;
    const auto& exits = places_[now[role].place].exits;
    for (std::size_t exit = 0; exit < exits.size(); ++exit) {
      const auto [arc, place] = exits[exit];
      if (arc->performative && (arc->role != role || now[other(role)].mail.size() == most_in_flight)) continue;
      if (is_excluded(now[role], *arc)) continue;
      Situation next = now;
      next[role].place = place;
      if (arc->performative)
        next[other(role)].mail.push_back({now[role].place, exit, kind_of(state_at(now[role].place), *arc)});
      add(std::move(next), index, {arc->performative ? Step::Kind::sends : Step::Kind::times_out, role, arc});
    }
  }

  static bool may_accept(const Arc& arc, const Arc& sent) {
    return arc.role == sent.role && arc.performative == sent.performative && may_match(arc.content, sent.content);
  }

  /// The content is unknown, so an arc that is written like the sender's is taken to fit as the sender's did.
  [[nodiscard]] decltype(Place::exits) ways_to_read(std::size_t place, const Arc& sent) const {
    decltype(Place::exits) ways;
    for (const auto& exit : places_[place].exits) {
      if (exit.first == &sent) return decltype(ways){exit};
      if (may_accept(*exit.first, sent)) ways.push_back(exit);
    }
    const auto alike = std::ranges::find_if(ways, [&](const auto& way) { return way.first->text == sent.text; });
    return alike == ways.end() ? ways : decltype(ways){*alike};
  }

  void read(std::size_t index, Role role) {
    Situation next = *visits_[index].situation;
    Side& side = next[role];
    if (side.mail.empty()) return;
    const Arc& sent = arc_of(side.mail.front());
    side.mail.erase(side.mail.begin());
    const auto ways = ways_to_read(side.place, sent);
    if (ways.empty()) add(next, index, {Step::Kind::drops, role, &sent});
    for (const auto& [arc, place] : ways) {
      side.place = place;
      add(next, index, {Step::Kind::reads, role, arc});
    }
  }

  static bool can_take(Role role, const Arc& arc) { return !arc.performative || (arc.role == role && !arc.is_way_out); }

  /// It is owed a message, and the peer, left to itself, can send none that it would accept.
  [[nodiscard]] bool is_stranded(const Situation& now, Role role) const {
    const std::size_t here = now[role].place;
    const std::size_t there = now[other(role)].place;
    if (!now.initiator.mail.empty() || !now.participant.mail.empty() || here == there) return false;
    const auto is_own = [&](const auto& exit) { return can_take(role, *exit.first); };
    if (state_at(here).outcome != Outcome::none || std::ranges::any_of(places_[here].exits, is_own)) return false;
    std::set seen{there};
    for (std::vector pending{there}; !pending.empty();) {
      const std::size_t place = pending.back();
      pending.pop_back();
      for (const auto& [arc, next] : places_[place].exits) {
        if (!can_take(other(role), *arc)) continue;
        if (arc->performative && !ways_to_read(here, *arc).empty()) return false;
        if (seen.insert(next).second) pending.push_back(next);
      }
    }
    return true;
  }

  [[nodiscard]] std::string describe(const Visit& visit) const {
    const auto [kind, role, arc] = visit.step;
    const std::string_view state = state_at((*visit.situation)[role].place).name.text();
    if (kind == Step::Kind::times_out) return fmt::format("the {} times out -> {}", name_of(role), state);
    const std::string_view act = arc->performative.text();
    if (kind == Step::Kind::drops) return fmt::format("the {} drops `{}` as late", name_of(role), act);
    return fmt::format("the {} {} `{}` -> {}", name_of(role), kind == Step::Kind::sends ? "sends" : "reads", act,
                       state);
  }

  void report(std::size_t index, Role role) {
    const Situation& end = *visits_[index].situation;
    const State& waiting = state_at(end[role].place);
    const State& peer = state_at(end[other(role)].place);
    if (reported_.contains({role, &waiting})) return;
    std::vector<std::string> steps;
    const Arc* blamed = nullptr;
    const Arc* dropped = nullptr;
    bool is_own_move = false;
    for (std::size_t at = index; at != 0; at = visits_[at].parent) {
      const Step& step = visits_[at].step;
      steps.insert(steps.begin(), describe(visits_[at]));
      if (step.kind == Step::Kind::drops && step.role == role) dropped = step.arc;
      // The last arc of this declaration on the way, by choice one that the stranded side took.
      if (source_.lines[step.arc->line].inherited || is_own_move) continue;
      is_own_move = step.role == role && step.kind != Step::Kind::drops;
      if (is_own_move || blamed == nullptr) blamed = step.arc;
    }
    if (blamed == nullptr) return;
    reported_.emplace(role, &waiting);
    // Where each waits for the other, one warning tells it all.
    if (is_stranded(end, other(role))) reported_.emplace(other(role), &peer);
    const std::string deadline = fmt::format("give `{}` an `after` arc", waiting.name.text());
    review_.warnings.warning(
        "stranded-side", source_.lines[blamed->line].act,
        fmt::format("a crossing in `{}` can leave the {} waiting for ever in `{}`, while the {} {} `{}`",
                    source_.protocol->name.text(), name_of(role), waiting.name.text(), name_of(other(role)),
                    peer.ended ? "has ended in" : "is in", peer.name.text()),
        dropped == nullptr
            ? deadline
            : fmt::format("add an arc such as `{} -> {} : {} {}.`, or {}", waiting.name.text(),
                          dropped->next->name.text(), name_of(dropped->role), dropped->performative.text(), deadline),
        std::move(steps));
  }

  Review& review_;
  const ProtocolSource& source_;
  std::vector<Place> places_;
  /// The places at which each performative may be read.
  std::map<std::string_view, std::set<std::size_t>> readers_;
  /// Where a message leads from each of those.
  using Course = std::vector<std::pair<std::size_t, std::size_t>>;
  std::map<std::tuple<Role, Course, const Arc*>, std::size_t> courses_;
  std::map<std::tuple<Role, std::string_view, const Arc*>, std::size_t> kinds_;
  std::set<Situation> seen_;
  std::vector<Visit> visits_;
  bool is_cut_short_ = false;
  std::set<std::pair<Role, const State*>> reported_;
};

}  // namespace

void check_crossings(Review& review, const ProtocolSource& source) { Crossings(review, source).explore(); }

}  // namespace tropism::check
