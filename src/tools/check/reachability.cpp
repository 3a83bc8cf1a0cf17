// States and arcs that no conversation comes to, and states that none leaves for an end.
#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "language/compile/walk.hpp"
#include "language/term/print.hpp"
#include "tools/check/arcs.hpp"
#include "tools/check/checks.hpp"

namespace tropism::check {
namespace {

using States = std::set<const State*>;

class Reachability {
 public:
  Reachability(Review& review, const ProtocolSource& source) : review_(review), source_(source) {
    for (std::vector pending{source.protocol->start()}; !pending.empty();) {
      const auto [state, term] = pending.back();
      pending.pop_back();
      entered_as_[state].push_back(term);
      for (const Arc* arc : arcs_of(*state)) {
        if (taken_.contains(arc) || !may_match(arc->source, term) || shadow_of({state, term}, *arc) != nullptr)
          continue;
        taken_.insert(arc);
        taken_lines_.insert(arc->line);
        after_[state].insert(arc->next);
        before_[arc->next].insert(state);
        pending.push_back({arc->next, arc->target});
      }
    }
  }

  void report_unreachable() {
    for (const State& state : source_.protocol->states) {
      if (!entered_as_.contains(&state)) {
        report_state(state);
        continue;
      }
      for (const Arc* arc : arcs_of(state)) {
        if (!line_of(*arc).inherited && taken_lines_.insert(arc->line).second) report_arc(state, *arc);
      }
    }
  }

  /// The states that lead into a loop are not to blame, so only the loop is named.
  void report_endless() {
    States settled;
    for (const State& state : source_.protocol->states) {
      if (state.outcome != Outcome::none) spread(state, before_, settled);
    }
    // Each of these leads to none before it, so the last is in a loop that nothing leaves.
    std::vector<const State*> stuck;
    States seen = settled;
    for (const State& state : source_.protocol->states) {
      if (!entered_as_.contains(&state) || seen.contains(&state)) continue;
      stuck.push_back(&state);
      spread(state, before_, seen);
    }
    for (const State* state : std::views::reverse(stuck)) {
      if (settled.contains(state) || review_.warnings.full()) continue;
      States loop;
      spread(*state, after_, loop);
      spread(*state, before_, settled);
      report_loop(loop);
    }
  }

 private:
  using Links = std::map<const State*, States>;

  static void spread(const State& from, Links& links, States& seen) {
    for (std::vector pending{&from}; !pending.empty();) {
      const State* state = pending.back();
      pending.pop_back();
      if (seen.insert(state).second) pending.insert(pending.end(), links[state].begin(), links[state].end());
    }
  }

  [[nodiscard]] const ProtocolSource::Line& line_of(const Arc& arc) const { return source_.lines[arc.line]; }

  /// Null if this declaration wrote no arc from the state: an amendment cannot remove what it inherits.
  [[nodiscard]] const Span* own_mention(const State& state) const {
    for (const Arc* arc : arcs_of(state)) {
      if (!line_of(*arc).inherited && !line_of(*arc).from_any) return &line_of(*arc).source;
    }
    return nullptr;
  }

  void report_state(const State& state) {
    const Span* span = own_mention(state);
    if (span == nullptr || review_.warnings.full()) return;
    std::vector<std::string> reached;
    bool is_target = false;
    for (const State& other : source_.protocol->states) {
      if (entered_as_.contains(&other)) reached.emplace_back(other.name.text());
      is_target = is_target || std::ranges::count(arcs_of(other), &state, &Arc::next) > 0;
    }
    review_.warnings.warning("unreachable-state", *span,
                             fmt::format("the state `{}` cannot be reached from `start`", state.name.text()),
                             is_target ? "the arcs that lead to it are never taken"
                                       : suggest(state.name.text(), reached, "add an arc to it, or remove its arcs"));
  }

  void report_arc(const State& state, const Arc& arc) {
    if (const Arc* shadow = shadow_of({&state, entered_as_.at(&state).front()}, arc)) {
      review_.warnings.warning(
          "shadowed-arc", line_of(arc).act,
          fmt::format("this arc is never taken: in state `{}`, `{}` at {} {}", state.name.text(), shadow->text,
                      review_.program.sources.place(line_of(*shadow).act),
                      arc.performative ? "always fits first" : "is always due first"),
          arc.performative ? "the first arc that fits is taken, and `any` arcs come last; put the narrower one first"
                           : "the earliest deadline is taken; remove one of the two");
      return;
    }
    std::set<std::string> forms;
    for (const Term term : entered_as_.at(&state)) forms.insert(fmt::format("`{}`", brief(term)));
    review_.warnings.warning("unreachable-arc", line_of(arc).source,
                             fmt::format("this arc is never taken: no state matches `{}`", brief(arc.source)),
                             "the state is entered only as " + listing({forms.begin(), forms.end()}));
  }

  void report_loop(const States& loop) {
    const Span* span = nullptr;
    std::vector<std::string> names;
    for (const State& state : source_.protocol->states) {
      if (!loop.contains(&state)) continue;
      names.push_back(fmt::format("`{}`", state.name.text()));
      if (span == nullptr) span = own_mention(state);
    }
    if (span == nullptr) return;
    review_.warnings.warning(
        "endless-state", *span,
        fmt::format("no end can be reached from the state{} {}", names.size() == 1 ? "" : "s", listing(names)),
        "add an arc to an end state, or name a state where the thread may rest in `succeeds at`");
  }

  Review& review_;
  const ProtocolSource& source_;
  std::map<const State*, std::vector<Term>> entered_as_;
  std::set<const Arc*> taken_;
  std::set<std::uint32_t> taken_lines_;
  Links after_;
  Links before_;
};

}  // namespace

void check_reachability(Review& review, const ProtocolSource& source) {
  Reachability reachability(review, source);
  reachability.report_unreachable();
  reachability.report_endless();
}

}  // namespace tropism::check
